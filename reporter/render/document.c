// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/document.h"

#include "schema/base/embed.h"
#include "schema/base/shorthand.h"
#include "schema/base/text.h"

EMBED_TEXT(document_style, "reporter/render/document.css");
EMBED_TEXT(document_script, "reporter/page/sorting.js");
EMBED_TEXT(document_site_style, "reporter/render/site.css");

const char *site_style(void)
{
    return document_site_style;
}

char *script_hash(const char *script)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    uint8_t digest[32];
    gsize size = sizeof digest;
    g_checksum_update(checksum, (const uint8_t *)script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

// `marks` starts it in markdown. `tag` may have attributes.
static void write_block(struct document document, const char *marks, const char *tag,
                        const char *text)
{
    g_autofree char *escaped = (document.is_html ? text_html : text_markdown)(text);
    if (document.is_html)
        fprintf(document.out, "<%s>%s</%.*s>\n", tag, escaped, (int)strcspn(tag, " "), tag);
    else
        fprintf(document.out, "%s%s\n", marks, escaped);
}

void document_markup(struct document document, const char *html)
{
    if (document.is_html)
        fputs(html, document.out);
}

void document_start(struct document document, char *title)
{
    if (document.is_html) {
        g_autofree char *hash = script_hash(document_script);
        fprintf(
            document.out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src "
            "data:; style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n<style>\n%s%s</style>\n",
            hash, document_style, document.links ? site_style() : "");
        write_block(document, "", "title", title);
    }
    if (document.links)
        fprintf(document.out, "<link rel=\"icon\" href=\"data:,\">\n%s",
                document.links->above_title);
    write_block(document, "# ", "h1", title);
    document_markup(document, document.links ? document.links->below_title : "");
    g_free(title);
}

void document_heading(struct document document, int level, char *text)
{
    write_block(document, level == 2 ? "\n## " : "\n### ", level == 2 ? "h2" : "h3", text);
    g_free(text);
}

void document_paragraph(struct document document, char *text)
{
    write_block(document, "\n", "p", text);
    g_free(text);
}

void document_note(struct document document, char *text)
{
    if (text[0])
        write_block(document, "\n", "p class=\"note\"", text);
    g_free(text);
}

void document_code(struct document document, char *text)
{
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", 0);
    fputs(document.is_html ? "<pre>" : "\n```\n", document.out);
    for (char **line = lines; *line; line++) {
        g_autofree char *escaped = (document.is_html ? text_html : text_plain)(*line);
        fprintf(document.out, "%s\n", escaped);
    }
    fputs(document.is_html ? "</pre>\n" : "```\n", document.out);
    g_free(text);
}

void document_item(struct document document, char *text, char *address, bool is_first)
{
    if (is_first)
        fputs(document.is_html ? "<ul>\n" : "\n", document.out);
    if (!text) {
        document_markup(document, "</ul>\n");
    } else if (address) {
        g_autofree char *markup = text_link(text, address, true);
        fprintf(document.out, "<li>%s</li>\n", markup);
    } else {
        write_block(document, "- ", "li", text);
    }
    g_free(text);
    g_free(address);
}

void document_list(struct document document, const GPtrArray *texts)
{
    for (guint i = 0; i <= texts->len; i++)
        document_item(document, i < texts->len ? g_strdup(texts->pdata[i]) : NULL, NULL, i == 0);
}

void document_grid(struct document document, const struct grid *grid)
{
    fputc('\n', document.out);
    grid_write(grid, document.is_html ? GRID_HTML : GRID_MARKDOWN, document.out);
}

void document_chart(struct document document, const struct chart *chart)
{
    if (!document.is_html || chart->rows->len == 0)
        return;
    g_autoptr(GBytes) svg = chart_svg(chart);
    g_autofree char *encoded = g_base64_encode(g_bytes_get_data(svg, NULL), g_bytes_get_size(svg));
    g_autofree char *title = text_html(chart->title);
    fprintf(document.out, "<img alt=\"%s\" src=\"data:image/svg+xml;base64,%s\">\n", title,
            encoded);
}

void document_end(struct document document)
{
    if (document.is_html)
        fprintf(document.out, "<script type=\"module\">%s</script>\n</html>\n", document_script);
}

char *title_of_period(const char *subject, const char *scope, struct period period)
{
    GString *title = g_string_new(subject);
    struct period month = month_around(period.start);
    if (scope)
        g_string_append_printf(title, " of %s", scope);
    if (period.start == month.start && period.end == month.end) {
        g_string_append_printf(title, " in %s", time_text(period.start, "%B %Y").text);
        return g_string_free(title, false);
    }
    if (period.start > 0)
        g_string_append_printf(title, " from %s", time_text(period.start, "%F %R").text);
    if (period.end < INT64_MAX)
        g_string_append_printf(title, " to %s", time_text(period.end, "%F %R").text);
    return g_string_free(title, false);
}
