# SPDX-License-Identifier: GPL-2.0-or-later
# What is written keeps others' names as text, and harms no file.
load helpers
load ../page/helpers

# ESC, BEL, a carriage return, DEL, C1's CSI, and a right-to-left override.
name=$'a\e[2J\a\r\x7f\xc2\x9b\xe2\x80\xaez'
spelled='a\x1b[2J\x07\x0d\x7f\x9b\u202ez'

has_no_controls() {
    [[ -s $1 ]]
    LC_ALL=C run -1 grep -aE $'[\e\a\r\x7f]|\xc2\x9b|\xe2\x80\xae' "$1"
}

@test "controls in a name reach no output" {
    printf 'JobID|JobName|User|Start|ElapsedRaw|NNodes\n1|%s|%s|2026-01-01|60|1\n2|x|x|%s|60|1\n' "$name" "$name" "$name" >dump
    for format in markdown csv json html; do
        ASAN_OPTIONS=detect_leaks=0 workviz report -i dump --by user --format $format >"out.$format" 2>&1
        has_no_controls "out.$format"
    done
    workviz dump -i dump >own.csv
    has_no_controls own.csv
    grep -F ",$spelled," out.csv
    grep -F "1,$spelled," own.csv
    report --by user <dump
    same "$name" "$(jq -r '.tables[0].rows[0].group' <<<"$json")"

    parts run --splits 1 --kernel "$name"
    for format in text json perfetto; do
        workviz show run --format $format --html page.html >"out.$format"
        has_no_controls "out.$format"
    done
    has_no_controls page.html
}

# bats test_tags=slow
@test "a file that is not workviz's is kept, and one that is is replaced" {
    parts run
    steps lmp,ada,e05,2,256,3600,2880000
    export ASAN_OPTIONS=detect_leaks=0 # fontconfig keeps its caches
    for round in first again; do
        workviz show run --html page.html >$round
        scua.py -cmg dump.csv >$round
    done

    echo thesis >precious
    ln -s precious link.html
    for file in page.html scua_CodeSize.{csv,md} scua_overall_boxplot.png; do
        [[ -s $file ]]
        cp precious "$file"
        if [[ $file == page.html ]]; then run -1 workviz show run --html "$file"; else run -1 scua.py -cmg dump.csv; fi
        [[ $output == *"$file exists, and is not workviz's"* ]]
        cmp precious "$file"
        rm "$file"
    done
    fails_with 1 "link.html exists, and is not workviz's" workviz show run --html link.html
    fails_with 1 "dump.csv exists, and is not workviz's" workviz show run --html dump.csv
    [[ $(workviz show run --html /dev/stdout) == "<!doctype html>"* ]]
}

@test "a saved file is no wider than its source" {
    umask 022
    chmod 755 .
    steps lmp,ada,e05,2,256,3600,2880000
    scua.py -c dump.csv >out
    same 644 "$(stat -c %a scua_CodeSize.csv)"
    ln -s scua_CodeSize.csv linked_CodeSize.csv
    chmod 600 dump.csv
    scua.py -c -p linked dump.csv >out
    same $'600\n600' "$(stat -c %a scua_CodeSize.csv linked_CodeSize_weighted.csv)"

    parts run
    chmod 600 run/*
    workviz show run --html page.html >out
    same 600 "$(stat -c %a page.html)"
}
