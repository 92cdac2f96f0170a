# SPDX-License-Identifier: GPL-2.0-or-later
# Groupings, filters, the worst steps, the catalog, and other people's text in each output.
load helpers

setup() {
    cat >dump <<'EOF'
JobID|JobName|User|Account|Partition|QOS|State|Start|ElapsedRaw|NNodes|NCPUS|ReqCPUFreq|Executable|LostShare
1|j|ada|e05-x|cpu|long|COMPLETED|2026-01-05T00:00:00|3600|10|80|||
1.0|run.sh||||||2026-01-05T00:00:00|3600|10|80|2G|/opt/vasp_std|0.1
2|j|bob|n02|big|short|FAILED|2026-02-05T00:00:00|3600|4|32|||
2.0|gpaw|||||TIMEOUT|2026-02-05T00:00:00|3600|4|32|2.25G|/usr/bin/python3.11|0.5
3|j|bob|e05|cpu|short|COMPLETED|2026-02-06T00:00:00|3600|2|16|||
3.0|vasp_gam|||||COMPLETED|2026-02-06T00:00:00|3600|2|16|||
EOF
    printf 'Project,Area\ne05,Materials\nn02,Climate\n' >projects.csv
}

@test "usage can be grouped by each dimension, and by two at once" {
    report --projects projects.csv --by application,language,area,project,account,user,partition,qos,cpufreq,state,month,user:qos <dump
    same 'VASP=12 GPAW=4; Fortran=12 Python=4; Materials=12 Climate=4; e05=12 n02=4; e05-x=10 n02=4 e05=2; ada=10 bob=6; cpu=12 big=4; long=10 short=6; 2G=10 2.25G=4 Unknown=2; Unknown=10 TIMEOUT=4 COMPLETED=2; 2026-01=10 2026-02=6; adalong=10 bobshort=6' \
        "$(jq -r '[.tables[] | [.rows[] | "\(.group)\(.subgroup // "")=\(.node_hours)"] | join(" ")] | join("; ")' <<<"$json")"
    holds '.rows.VASP | .lost_percent == 10 and .lost_node_hours == 1 and (.measured_percent | is(250 / 3)) and .users == 2 and .projects == 1'
}

@test "a measured step too short for Slurm's clock leaves its job's loss unknown" {
    echo '3.1|vasp_gam|||||COMPLETED|2026-02-06T00:30:00|0|2|16|||0.5' >>dump
    report -S 2026-02-06 <dump
    holds '.all | .node_hours == 2 and .measured_percent == 0 and unknown("lost_node_hours")'
}

# bats test_tags=slow
@test "filters narrow it" {
    for case in "-A e05=12" "-A e05-x,n02=14" "-u bob=6" "-r big=4" "-q long=10" "--month 2026-02=6" \
        "-S 2026-02-05T00:30 -E 2026-02-06=2" "--application vasp=12"; do
        # shellcheck disable=SC2086 # options
        report ${case%=*} <dump
        holds ".all.node_hours == ${case#*=}"
    done
}

@test "--month last is the month before this one" {
    report --month last <dump
    holds "(.start | startswith(\"$(date -d "$(date +%Y-%m-01) -1 day" +%Y-%m-01)\")) and (.end | startswith(\"$(date +%Y-%m-01)\"))"
}

@test "a filter on what a dump does not hold is refused" {
    steps lmp,u,e05,1,128,3600,
    fails_with 1 "dump.csv:1: the options need dates" workviz report -i dump.csv --month last
    fails_with 1 "need partitions" workviz report -i dump.csv -r cpu
    fails_with 1 "need GPUs" scua.py --gpu dump.csv
}

@test "worst lists the steps that lost the most, under the same filters" {
    json=$(workviz worst -i dump --format json)
    holds '[.steps[] | [.step, .lost_node_hours, .application]] == [["2.0", 2, "GPAW"], ["1.0", 1, "VASP"]] and .measured_percent == 87.5'
    json=$(workviz worst -i dump --format json --application VASP)
    holds '[.steps[].step] == ["1.0"]'
    run -0 --separate-stderr workviz worst -i dump -n 1
    [[ ${#lines[@]} == 2 && ${lines[1]} == *2.0*GPAW*bob* ]]
}

@test "--anonymise leaves no user's name" {
    sed -i 's|/opt/|/home/ada/|' dump
    for command in "report --by user -u ada,bob" worst dump; do
        # shellcheck disable=SC2086 # several words
        run -0 workviz $command -i dump --anonymise
        [[ $output == *user0*user1* || $output == *user1*user0* ]]
        [[ $output != *ada* && $output != *bob* ]]
    done
}

@test "workviz's own dump gives the same report, and a newer one is refused by name" {
    sed -i 's/|ada|/|=ada,"x"|/' dump
    workviz dump -i dump >own.csv
    local options=(--by "application:month,user,cpufreq" --format json)
    workviz report -i dump "${options[@]}" >first.json
    workviz report -i own.csv "${options[@]}" | diff first.json -
    sed -i '2s/[0-9]*$/99/' own.csv
    fails_with 1 "own.csv:2: a dump of version 99" workviz report -i own.csv
}

@test "names stay text in CSV, markdown, HTML, JSON and terminals" {
    printf 'JobID;User;ElapsedRaw;NNodes\n1;=1+1;3600;2\n2;<script>|*x*\e[2J\xff;3600;1\n' >dump
    workviz report -i dump --by user --format csv | grep -F "user,'=1+1,"
    workviz report -i dump --by user | grep -F '| &lt;script&gt;\|\*x\*\\x1b\[2J'
    ASAN_OPTIONS=detect_leaks=0 workviz report -i dump --by user --format html >page.html
    grep -F '<td>&lt;script&gt;|*x*\x1b[2J' page.html
    run -1 grep -E $'<script>|\e' page.html
    report --by user <dump
    holds '.tables[0].rows[1].group == "<script>|*x*\u001b[2J\ufffd"'
    same 'a\x1b[2J	Unknown' "$(workviz classify $'a\e[2J')"
}

# bats test_tags=slow
@test "the HTML page has its charts inside it" {
    ASAN_OPTIONS=detect_leaks=0 workviz report -i dump --by application,application:month --format html --plots p >page.html
    same 6 "$(grep -c '<img alt="[^"]*" src="data:image/svg+xml;base64,' page.html)"
    run -1 grep -E '(src|href)="[^d#]|url\(' page.html
    [[ -s p_application_lost.png && -s p_application_month_usage.png ]]
}

# bats test_tags=slow
@test "a slow input shows progress on a terminal, and nowhere else" {
    steps lmp,u,e05,1,128,3600,
    local slow='{ sleep 1.2; cat dump.csv; yes 1,lmp,u,e05,1,128,3600,COMPLETED,,,,2G,0 | head -n 70000; } | workviz report -i - >/dev/null'
    [[ $(script -qec "$slow" /dev/null </dev/null) == *"Reading, "* ]]
    run -0 sh -c "$slow"
    [[ $output != *Reading* ]]
}

@test "the catalog has over 150 applications, each with a motif and a language" {
    awk '/^[A-Za-z].*:$/ { total++ } /^  motifs:/ { motifs++ } /^  language:/ { languages++ }
        END { exit !(motifs >= 150 && motifs == languages && total - motifs <= 3) }' "$top/etc/catalog.yaml"
}

@test "the catalog names over 80% of real steps, not counting shells, launchers and system tools" {
    needs_shared_data
    workviz classify <"$data/archer2/step-names.tsv" >named.tsv
    paste named.tsv "$data/archer2/step-names.tsv" |
        awk -F'\t' '$1 != $3 { exit 2 } { all += $4 } $2 !~ /^(Unknown|Shell|System tools|Container|MPI launcher)$/ { named += $4 }
            END { print named / all; exit named / all < 0.8 }'
}

@test "patterns are tight, and cover tools and versions" {
    same "$(printf 'Unknown\n%.0s' {1..10})" "$(workviz classify generate_mesh propagate hello.exe data_out \
        myscript_wrapper.sh a.out lmpx styrofoam iconv convert_vasp | cut -f2)"
    same 'VASP,VASP,Quantum ESPRESSO,GROMACS,NAMD,NWChem,NEMO,OpenFOAM,Python' "$(workviz classify VASP_STD /opt/vasp.6.4.2_gam \
        pw2wannier90.x gmx_mpi_d namd3 nwchem-7.2.0_mpi nemo_v4.2.exe snappyHexMesh python3.12 | cut -f2 | paste -sd,)"
}

@test "a site's catalog comes first, and classify explains" {
    printf 'Mine:\n  match: [other, "lmp_mine~"]\n' >site.yaml
    run -0 workviz classify --catalog site.yaml --explain lmp_mine-2.x nothing
    [[ ${lines[0]} == $'lmp_mine-2.x\tMine\tmatches lmp_mine~ (site.yaml:1); comes before LAMMPS'* ]]
    same $'nothing\tUnknown\tno pattern matches' "${lines[1]}"
}
