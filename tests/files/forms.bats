# SPDX-License-Identifier: GPL-2.0-or-later
# Files as people save them give the clean file's result, or say where and why not.
load helpers

# The first five apply to any text file.
saves=(
    "sed '1s/^/\xef\xbb\xbf/'"
    "sed 's/\$/\r/'"
    "iconv -t UTF-16"
    "sed G"
    "head -c -1"
    "sed '1s/^/\xef\xbb\xbf/' | iconv -f UTF-8 -t UTF-16BE"
    "tr '\n' '\r'"
    "tr , ';'"
    "tr , '\t'"
    "sed 's/,/, /g'"
    "sed 's/[^,]*/\"&\"/g'"
    "sed '1i Report for November,,\n'"
    "sed '1s/.*/\U&/'"
    "sed '1s/^/Notes,/; 2,\$s/^/n,/; s/\$/,/'"
    "sed '\$a ,,'"
    "sed -e '1i ~~~csv' -e '\$a \`\`\`'"
)

# each_save COUNT FILE COMMAND...: the command gives one result, however the file is saved.
each_save() {
    local count=$1 file=$2 clean save
    shift 2
    cp "$file" clean
    clean=$("$@")
    for save in "${saves[@]:0:count}"; do
        echo "saved through: $save"
        sh -c "$save" <clean >"$file"
        same "$clean" "$("$@")"
    done
    cp clean "$file"
}

setup() {
    steps lmp,ada,e05,2,256,3600,2880000 gmx,bob,n02,1,64,1800,
}

# bats test_tags=slow
@test "SCUA's dump" {
    saves+=("sed 2s/COMPLETED/Completed./" "sed 1d" "sed '1s/.*/a,b,c,d,e,f,g,h,i,j,k,l,m/'" "sed 's/,256,/,256.0,/'" "tr , ';' | sed 's/;3600;/;3600,0;/'")
    each_save 99 dump.csv workviz report -i dump.csv --by application,user,state --cores-per-node 128 --format json
}

# bats test_tags=slow
@test "sacct's dump, with any delimiter" {
    printf '%s\n' JobID,JobName,Elapsed,NNodes,ReqMem 1,job,1-00:00:00,2,4000Mn 1.0,lmp,30:00.500,2,0c >dump
    saves+=("tr , '|'" "sed 's/,/::/g'" "sed 's/,/^@^/g'" "sed 's/,/^|^/g'" "sed 's/,/_|_/g'"
        "sed '1i \$ sacct -P -o JobID,JobName,Elapsed,NNodes,ReqMem'" "sed 's/,/|/g; s/\$/|/'" "sed '1s/JobName/Job Name/'")
    each_save 99 dump workviz report -i dump --format json
    report --columns JobID,JobName%30,Elapsed,NNodes,ReqMem < <(sed '1d; s/,/##/g' dump)
    holds '.all.node_hours == 48'
}

# bats test_tags=slow
@test "a project list" {
    printf 'Project,Area\ne05,Matériaux\nN02,Sea ice\n' >projects.csv
    saves+=("sed 's/ /\xc2\xa0/'" "sed 1d" "sed 's/,/ | /; s/.*/| & |/; 1a |---|---|'" "awk -F, '{ print \$2 \",\" \$1 }'")
    LC_ALL=C.UTF-8 each_save 99 projects.csv workviz report -i dump.csv --by area --projects projects.csv --format json
    report --by area --projects projects.csv <dump.csv
    holds '.rows | keys == ["Matériaux", "Sea ice"]'
}

@test "a catalog, and SCUA's definitions" {
    printf 'Mine:\n  Match: lmp\n' >site.yaml
    code a Mine '^lmp' C Grid
    each_save 5 site.yaml workviz classify --catalog site.yaml lmp
    each_save 7 codes/a.code workviz classify --codes codes lmp
}

@test "an ambiguous project list is named by file and line" {
    for case in 'e05,Stars,planets=too many' 'e05=too few' ',Stars=an area with no' 'e05,"Stars=a quote opens'; do
        printf 'Project,Area\n\nn02,Climate\n%s\n' "${case%=*}" >projects.csv
        fails_with 1 "projects.csv:4: ${case#*=}" workviz report -i dump.csv --projects projects.csv
    done
}

@test "a quoted name keeps its line end, and is one row" {
    printf 'JobID,JobName,Start,ElapsedRaw,NNodes\n1,"two\nlines",2026-01-01,3600,1\n' >dump
    workviz dump -i dump >own.csv
    [[ $(cat own.csv) == *$'\n1,"two\nlines",'* ]]
    report <own.csv
    holds '.all.jobs == 1 and .all.node_hours == 1 and .rejected_rows == 0'
}

@test "steps out of sacct's order are not counted twice" {
    report <<<$'JobID|JobName|ElapsedRaw|NNodes\n1|j|3600|1\n2|j|3600|1\n1.0|lmp|3600|1\n3.0|lmp|3600|1\n3|j|3600|1'
    holds '.all.node_hours == 3 and .rejected_rows == 2'
}

@test "what a spreadsheet does to a dump is not silently misread" {
    echo 'Total,,,,3,320,5400,,2880000,,,,' >>dump.csv
    report < <(sed 's/,3600,/,3.600,/' dump.csv | tr , ';')
    holds '.all.steps == 1 and .rejected_rows == 2'
    grep "input:2: .*'3.600' may separate thousands" stderr
    for id in 7 7.0; do
        fails_with 1 "input:3: job 7 and its step have the same id" workviz report -i - \
            <<<"JobID,User,ElapsedRaw,NNodes"$'\n'"$id,ada,60,1"$'\n'"$id,,60,1"
    done
}

# bats test_tags=slow
@test "numbers that could mean two things are rejected with the cause, and decimal commas are read" {
    for delimiter in '|' $'\t' ';'; do
        for number in 1.024 1,024 "1'024" '1 024' $'1\xe2\x80\xaf024' 1.024.000 1.024,0; do
            echo "JobID|ElapsedRaw|NCPUS"$'\n'"1|3600|$number" | tr '|' "$delimiter" >dump
            run -1 workviz report -i dump
            [[ $output == *"dump:2: row rejected: '$number' may separate thousands"* ]]
        done
    done
    run -1 workviz report -i - <<<$'JobID,JobName,Account,NNodes,NCPUS,ElapsedRaw\n1,lmp,e05,10,1,280,60'
    [[ $output == *"input:2: row rejected: 7 fields, not 6"* ]]

    echo JobID,Start,ElapsedRaw,NNodes,LostShare,StepJoules,NodeWatts,DumpVersion >own.csv
    printf '%s,2026-01-01,3600,1,%s,1\n' 1 ,, 1.0 0.125,1800000.5,500.125 >>own.csv
    report <own.csv
    holds '.all | .lost_percent == 12.5 and .node_watts_max == 500.125'
    report < <(tr , '\t' <own.csv | sed 's/0\.125\t1800000.5\t500.125/0,125\t1800000,5\t500,25/')
    holds '.all | .lost_percent == 12.5 and .node_watts_max == 500.25'
}

@test "a length that a spreadsheet has changed is rejected with the cause" {
    for case in '0.083333333=fraction of a day' '0,5=fraction of a day' '2:00=hours and minutes' '1-02:30=hours and minutes'; do
        run -1 workviz report -i - <<<"JobID;NNodes;Elapsed"$'\n'"48;2;${case%=*}"
        [[ $output == *"input:2: row rejected: '${case%=*}'"*"${case#*=}"* ]]
    done
    report <<<$'JobID;NNodes;Elapsed\n48;2;1'
    grep 'input:2: Elapsed is taken for seconds' stderr
}

@test "bytes that are not text are named by line" {
    printf 'Project,Area\n\ne05,Mat\xe9riaux\n' >projects.csv
    fails_with 1 "projects.csv:3: bytes that are not text; save the file as UTF-8" workviz report -i dump.csv --projects projects.csv
    code a $'M\xfcller' '^lmp' C Grid
    fails_with 1 "a.code:2: bytes that are not text" workviz classify --codes codes lmp
    printf 'Mine:\n  match: l\xe9\n' >site.yaml
    fails_with 1 "site.yaml:2: *not text" workviz classify --catalog site.yaml lmp
    iconv -t UTF-16LE dump.csv >unmarked.csv
    fails_with 1 "unmarked.csv: not a text file, as line 1 has a NUL byte" workviz report -i unmarked.csv

    # A job counts whatever its name. Characters cross the blocks in which the file is read.
    { echo 'JobID|JobName|ElapsedRaw|NNodes' && seq -f '%g|€€€€€€€€€€|3600|1' 9000 && printf '9001|\xe9|3600|1\n'; } >dump
    report <dump
    holds '.all.node_hours == 9001'
    same "workviz: standard input:9002: bytes that are not text; save the file as UTF-8" "$(<stderr)"
}

@test "labels that differ only in letter case or blanks make one row" {
    printf 'lammps:\n  match: mine\n  language: fortran\n  motifs: [grid, Grid]\nOther:\n  match: other\n  language: FORTRAN\n  motifs: GRID\n' >site.yaml
    printf 'e05,Plasma physics\nn02,plasma  Physics\n' >projects.csv
    steps {mine,other,vasp_std}",ada,e05,1,128,3600," lmp,bob,n02,1,128,3600,
    report --by language,application,area,motif --catalog site.yaml --projects projects.csv <dump.csv
    holds '.rows.Fortran.steps == 3 and (.tables[1].rows[0] | .group == "LAMMPS" and .steps == 2)'
    holds '[.tables[2].rows[].group] == ["Plasma physics"]'
    holds '[.tables[3].rows[] | select(.group | ascii_downcase == "grid").steps] == [2]'
}

@test "what editors and web pages do to YAML is named" {
    # shellcheck disable=SC2016 # a fence
    for case in 'Mine:\n\tmatch: lmp=2: found a tab' 'Mine:\n\xc2\xa0\xc2\xa0match: lmp=2: a no-break space' \
        'Mine:\n  match:\xc2\xa0lmp=2: a no-break space' '```yaml\nMine: {match: lmp}\n```=1: a backquote' \
        'Mine:\n  match: “lmp”=2: a curly quote' 'Mine:\n  match: lmp\n  language:\xc2\xa0C\n  motifs: Grid=3: a no-break space'; do
        printf '%b\n' "${case%=*}" >site.yaml
        fails_with 1 "site.yaml:${case#*=}" workviz classify --catalog site.yaml lmp
    done
}

@test "YAML that would take long to load is refused" {
    seq -f '- &a%g 1' 80000 >site.yaml
    fails_with 1 "site.yaml:257: over the limit of 256 anchors" workviz classify --catalog site.yaml lmp
    { seq -f '%%TAG !a%g! b' 60000 && echo ---; } >site.yaml
    fails_with 1 "site.yaml:257: over the limit of 256 anchors" workviz classify --config site.yaml lmp
    { echo "A: {match: &all [$(seq -s, 1000)]}" && seq -f 'B%g: {match: *all}' 30000; } >site.yaml
    fails_with 1 "over the limit of 20000 patterns" workviz classify --catalog site.yaml lmp
}

@test "what cannot be a dump is refused, with the cause" {
    gzip -k dump.csv
    fails_with 1 "dump.csv.gz: not a text file" workviz report -i dump.csv.gz
    fails_with 1 "Is a directory" workviz report -i .
    fails_with 1 "input:1: found no header" workviz report -i - <<<'1|lmp|60|1'
    fails_with 1 "input:1: columns of fixed width*with -P" workviz report -i - \
        <<<$'JobID    JobName  NNodes    Elapsed\n------ --------- ------- ----------\n30           lmp       1   01:00:00'
    for json in $'{\n  "jobs": [' '{"jobs":[{"job_id":1,"nodes":"n1","start":1,"end":2}]}' $'%YAML 1.1\n---'; do
        fails_with 1 "input:1: JSON or YAML is not read; make a dump with: sacct -aDP" workviz report -i - <<<"$json"
    done
    fails_with 1 "input:1: a dump needs a column ElapsedRaw" workviz report -i - <<<'JobID|JobName|NNodes'
    run -1 workviz report -i - <<<$'JobID|Start|End|NNodes\n1|01/02/2026|02/02/2026|1'
    [[ $output == *"input:2: row rejected: '01/02/2026' is not a time"*"every row was rejected"* ]]
}

@test "past the limits the refusal is quick, even on endless input" {
    fails_with 1 "input:4: line over the limit of 1048576 bytes" workviz report -i - < <(cat dump.csv && yes | tr -d '\n')
    fails_with 1 "input:4: a quote opens here" workviz report -i - < <(cat dump.csv && echo '3,"open' && yes)
    steps lmp,u,e05,1,128,3600, "$(printf 'x%.0s' {1..4097}),u,e05,1,128,3600,"
    report <dump.csv
    grep 'input:3: .*over the limit of 4096 bytes' stderr
}

@test "an empty file says so, whatever the options" {
    run -0 --separate-stderr workviz report -i /dev/null --month 2026-01 -r standard
    [[ $stderr == *"/dev/null:1: the file is empty"* ]]
}

# bats test_tags=heavy
@test "more users than a table can have are refused within 2 GB, and fit where no table lists them" {
    { echo 'JobID|JobName|User|Account|ElapsedRaw|NNodes' && seq 400000 | sed 's/.*/&|n&|u&|a&|3600|1/'; } >dump
    ulimit -Sv 2000000 # too little for the sanitizers
    fails_with 1 "over the limit of 200000 rows" "$top/build/workviz" report -i dump --by user --format json
    json=$("$top/build/workviz" report -i dump --format json)
    holds '.tables[0].overall.users == 400000'
}
