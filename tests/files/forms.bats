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
    "iconv -t UTF-16BE"
    "tr '\n' '\r'"
    "tr , ';'"
    "tr , '\t'"
    "sed 's/,/, /g'"
    "sed 's/[^,]*/\"&\"/g'"
    "sed '1i Report for November,,\n'"
    "sed '1s/.*/\U&/'"
    "sed '1s/^/Notes,/; 2,\$s/^/n,/; s/\$/,/'"
    "sed '\$a ,,'"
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

@test "SCUA's dump" {
    saves+=("sed 1d" "sed '1s/.*/a,b,c,d,e,f,g,h,i,j,k,l,m/'" "sed 's/,256,/,256.0,/'" "tr , ';' | sed 's/;3600;/;3600,0;/'")
    each_save 99 dump.csv workviz report -i dump.csv --by application,user --cores-per-node 128 --format json
}

@test "sacct's dump, with any delimiter" {
    printf '%s\n' JobID,JobName,Elapsed,NNodes,ReqMem 1,job,1-00:00:00,2,4000Mn 1.0,lmp,30:00.500,2,0c >dump
    saves+=("tr , '|'" "sed 's/,/::/g'" "sed 's/,/^@^/g'" "sed 's/,/|/g; s/\$/|/'" "sed '1s/JobName/Job Name/'")
    each_save 99 dump workviz report -i dump --format json
    report --columns JobID,JobName%30,Elapsed,NNodes,ReqMem < <(sed '1d; s/,/##/g' dump)
    holds '.all.node_hours == 48'
}

@test "a project list" {
    printf 'Project,Area\ne05,Matériaux\nN02,Sea ice\n' >projects.csv
    saves+=("sed 's/ /\xc2\xa0/'" "sed 1d" "iconv -t WINDOWS-1252" "awk -F, '{ print \$2 \",\" \$1 }'")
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

@test "F18: an ambiguous project list is named by file and line" {
    for case in 'e05,Stars,planets=too many' 'e05=too few' ',Stars=an area with no' 'e05,"Stars=a quote opens'; do
        printf 'Project,Area\n\nn02,Climate\n%s\n' "${case%=*}" >projects.csv
        fails_with 1 "projects.csv:4: ${case#*=}" workviz report -i dump.csv --projects projects.csv
    done
}

@test "F21: a name that holds the delimiter is read whole, unless that is ambiguous" {
    printf '%s\n' 'JobID|JobName|Start|ElapsedRaw|NNodes' '1|a|b,c::d|2026-01-01|60|1' '2|RUNNING_"avg|2026-01-01|60|1' \
        '2.10|x|2026-01-01|60|1' '3|two' 'lines|2026-01-01|60|1' >dump
    run -0 --separate-stderr workviz dump -i dump
    [[ ${lines[1]} == '1,"a|b,c::d",'* && ${lines[2]} == '2,"RUNNING_""avg",'* && ${lines[3]} == 2.10,x,* ]]
    [[ ${#lines[@]} == 4 && $stderr == *"dump:5: row rejected"*"dump:6: row rejected"*"Rows rejected: 2 of 5"* ]]

    report <<<$'JobID|JobName|Comment|ElapsedRaw|NNodes\n1|a|b|c|3600|1\n2|a|b|3600|1'
    holds '.rejected_rows == 1 and .all.node_hours == 1'
    grep 'standard input:2: .*unclear' stderr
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

@test "what cannot be a dump is refused, with the cause" {
    gzip -k dump.csv
    fails_with 1 "dump.csv.gz: not a text file" workviz report -i dump.csv.gz
    fails_with 1 "Is a directory" workviz report -i .
    fails_with 1 "input:1: found no header" workviz report -i - <<<'1|lmp|60|1'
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
