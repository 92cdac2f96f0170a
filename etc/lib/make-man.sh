# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Prints a page of doc/man/, completed from the programs in the current folder. Besides @VERSION@,
# @SYSCONFDIR@ and @DOCDIR@, a page may hold these lines:
#
#   @HELP COMMAND...    a command's usage, description and options, from its --help
#   @COMMANDS           that for each of workviz's commands
#   @FILE PATH          a file as it stands
set -euo pipefail
export LC_ALL=C

escaped() {
    sed 's/\\/\\e/g; s/-/\\-/g; s/^[.'"'"']/\\\&&/'
}

help_of() {
    local program=./workviz
    [[ $1 != workviz-node ]] || program=./$1
    (exec -a "$1" "$program" "${@:2}" --help) | sed 's/OPTION?/OPTION.../' | escaped | awk '
        /^(Usage|Help Options|Application Options):$/ || /\\-\\-help +Show help/ || !NF { next }
        !shown++ { sub(/^(Usage:)? +/, ""); print "\\fB" $0 "\\fR\n.PP"; next }
        /^  +\\-/ {
            sub(/^ +/, "")
            gap = match($0, /  +/) ? RSTART : length($0) + 1
            print ".TP\n\\fB" substr($0, 1, gap - 1) "\\fR"
            $0 = substr($0, gap)
        }
        { sub(/^ +/, ""); if (NF) print }'
}

while IFS= read -r line; do
    read -ra words <<<"$line"
    case $line in
    @HELP*) help_of "${words[@]:1}" ;;
    @COMMANDS)
        for command in $(./workviz --help | awk '/^  [a-z]/ { print $1 }'); do
            # A build without Slurm refuses some.
            ./workviz "$command" --help >/dev/null 2>&1 || continue
            echo ".SS $command"
            help_of workviz "$command"
        done
        ;;
    @FILE*)
        echo .nf
        escaped <"${words[1]/#etc/$SRCDIR/etc}"
        echo .fi
        ;;
    *) sed "s|@VERSION@|$VERSION|; s|@SYSCONFDIR@|$SYSCONFDIR|; s|@DOCDIR@|$DOCDIR|" <<<"$line" ;;
    esac
done <"$1"
