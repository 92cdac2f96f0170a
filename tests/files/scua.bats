# SPDX-License-Identifier: GPL-2.0-or-later
# scua.py: SCUA's tables, with the faults that doc/scua.md lists corrected or kept.
load helpers

tables() {
    run -0 --separate-stderr scua.py --csv --energy "$@" dump.csv
}

@test "--scua-rules gives every cell of SCUA's own tables" {
    needs_shared_data
    local golden=$data/scua-golden
    scua.py --scua-rules --codes "$golden/code-definitions" --power --motif --lang --cpufreq --projid \
        --projects "$golden/projects.csv" --energy --csv "$golden/dump.csv" >/dev/null
    same "$(ls "$golden/expected")" "$(ls scua_*)"
    for file in scua_*; do
        diff <(sort "$golden/expected/$file") <(sort "$file")
    done
}

@test "markdown has SCUA's layout" {
    steps lmp,u,e05,{1\,128,2\,256,4\,512,8\,1024},3600,
    tables --md --prefix out
    same '| Software   |   Min |    Q1 |   Median |    Q3 |   Max |   Jobs |   Nodeh |   PercentUse |   kWh |   PercentEnergy |   Users |   Projects |
|:-----------|------:|------:|---------:|------:|------:|-------:|--------:|-------------:|------:|----------------:|--------:|-----------:|
| Overall    |   128 | 224.0 |    384.0 | 640.0 |  1024 |      4 |    15.0 |        100.0 |   nan |             nan |       1 |          1 |' \
        "$(head -n 3 out_CodeSize.md)"
    [[ -f out_CodeSize_weighted.md && -f out_CodeSize.csv ]]
}

@test "only one-node steps are scaled, and size is what was allocated" {
    steps lmp,u,e05,64,64,3600,92160000 gmx,u,e05,1,64,3600,1440000
    tables --power
    same 8192,64.0,25.6 "$(cells CodeSize LAMMPS Max Nodeh kWh)"
    same 64,0.5,0.2 "$(cells CodeSize GROMACS Max Nodeh kWh)"
    same 400.0,1 "$(cells CodePower Overall Median Jobs)"
    tables --scua-rules
    same 64,0.5,12.8 "$(cells CodeSize LAMMPS Max Nodeh kWh)"
    tables --sharednode
    same 1.0,0.4 "$(cells CodeSize GROMACS Nodeh kWh)"
}

@test "core-hours are core-hours" {
    steps lmp,u,e05,1,64,3600,
    tables --units Coreh
    same 64.0 "$(cells CodeSize LAMMPS Coreh)"
    tables --units Coreh --scua-rules
    same 0.5 "$(cells CodeSize LAMMPS Coreh)"
}

@test "GPU-hours, with energy shared by GPUs" {
    steps lmp,u,e05,1,2,3600,2880000
    sed -i '1s/SubJobID/NGPUS,&/; 2s/,0$/,2,0/' dump.csv
    tables --gpu --power
    same 2,2.0,0.4 "$(cells CodeSize LAMMPS Max GPUh kWh)"
    tables --gpu --scua-rules
    same 0.5,0.0 "$(cells CodeSize LAMMPS GPUh kWh)"
}

@test "readings that are missing, absurd, zero or negative count nowhere" {
    steps lmp,u,e05,1,128,3600,{1080000,1440000,,0,-3600000,3600000000,18446744073709551614} gmx,u,e05,1,128,3600,
    tables --power
    same 300.0,300.0,400.0,400.0,0.7,7 "$(cells CodePower_weighted LAMMPS Min Median Q3 Max kWh Jobs)"
    same , "$(cells CodeSize GROMACS kWh PercentEnergy)"
    [[ $output == *"Missing or rejected energy: 6 steps (75.00%)"*"25.0% of this usage has an energy reading"* ]]
    [[ $stderr == *"left out: 3."* ]]
    tables --power --scua-rules
    same -1000.0,,999.7 "$(cells CodePower_weighted LAMMPS Min Q3 kWh)"
}

@test "the shape of a node is checked and applied" {
    steps lmp,u,e05,1,32,3600,3600000
    tables --cpn 64 --mpow 1200
    same 0.5,0.5 "$(cells CodeSize LAMMPS Nodeh kWh)"
    for flag in --cpn=abc --cpn=1.5 --gpn=0 --mpow=-1 --thresh=2 --units=Parsec; do
        fails_with 2 "${flag#*=}" scua.py "$flag" dump.csv
    done
}

@test "definitions have a fixed priority" {
    code b Second sim C Grid
    code a First '^sim' C Grid
    steps simulate,u,e05,1,128,3600,
    tables --codes codes
    same 1 "$(cells CodeSize First Jobs)"
}

@test "what is not listed has a row and a warning" {
    printf 'Project,Area\ne05,Materials\n' >projects.csv
    steps lmp,u,e05-abc,1,128,3600, lmp,u,x01,2,256,3600, lmp,u,,4,512,3600,
    tables -projects=projects.csv --projid
    same 1.0,6.0,4.0 "$(cells AreaSize Materials Nodeh),$(cells AreaSize Unknown Nodeh),$(cells ProjSize Unknown Nodeh)"
    [[ $stderr == *"no research area"*x01* ]]
    tables -projects projects.csv --scua-rules
    same "" "$(cells AreaSize Unknown Nodeh)"
}

@test "labels are exact, and their overlap is stated" {
    code a SBLI '^sbli' 'Visual Basic' 'Grid Monte Carlo'
    code b OpenSBLI '^opensbli' C GridFree
    code c Python '^python' Python ''
    steps {sbli,opensbli,python},u,e05,1,128,3600,
    tables --codes codes --motif --lang
    same 'Overall,3 Grid,1 GridFree,1 Monte Carlo,1 Unknown,1' "$(tail -n +2 scua_MotifSize.csv | cut -d, -f1,7 | xargs)"
    same 1,1 "$(cells LangSize 'Visual Basic' Jobs),$(cells CodeSize SBLI Jobs)"
    [[ $output == *"rows overlap"* ]]
    tables --codes codes --motif --lang --scua-rules
    same 'Overall,3 Grid,2 Carlo,1 GridFree,1 Monte,1' "$(tail -n +2 scua_MotifSize.csv | cut -d, -f1,7 | xargs)"
    same "" "$(cells LangSize 'Visual Basic' Jobs)"
}

@test "accounts, projects and users filter, and no names are printed" {
    steps lmp,ada,e05,1,128,3600, lmp,bob,e05-abc,2,256,3600, lmp,ada,e050,4,512,3600,
    for case in "-A e05=3.0" "-Ae05-abc=2.0" "-A z99=0.0" "-u ada=5.0"; do
        # shellcheck disable=SC2086 # a flag and its value
        tables ${case%=*}
        same "${case#*=}" "$(cells CodeSize Overall Nodeh)"
        [[ $output != *bob* ]]
    done
}

@test "--anon hides names" {
    steps lmp,eve,e05,1,128,3600, python3,ada,e05,1,128,3600, mine.x,bob,e05,1,128,3600, rare.x,bob,e05,1,128,1,
    tables --usersplit
    same 'LAMMPS Python_ada mine.x_bob Unknown' "$(tail -n +3 scua_CodeSize.csv | cut -d, -f1 | xargs)"
    [[ $output == *"| mine.x    |     1.0 |       1 |"* && $output != *rare.x* ]]
    tables --usersplit --anon
    same 'LAMMPS Python_user1 mine.x_user2 Unknown' "$(tail -n +3 scua_CodeSize.csv | cut -d, -f1 | xargs)"
    [[ $output != *ada* && $output != *bob* ]]
}

@test "--dropnan drops just the rows without valid energy" {
    steps lmp,u,e05,1,128,3600,{1440000,0,3600000000,}
    sed -i '2s/1K,1K/,/' dump.csv
    tables --dropnan
    same 1,0.4 "$(cells CodeSize Overall Jobs kWh)"
    tables --dropnan --scua-rules
    same 2,1000.0 "$(cells CodeSize Overall Jobs kWh)"
}

@test "an empty dump gives an empty report" {
    steps
    tables --power --motif
    same 0 "$(cells CodePower Overall Jobs)"
    : >dump.csv
    tables --power
    same 0 "$(cells CodeSize Overall Jobs)"
}

@test "a bad definition is named by file and line" {
    steps lmp,u,e05,1,128,3600,
    code a '100% C' '^lmp' C Grid
    tables --codes codes
    same 1 "$(cells CodeSize '100% C' Jobs)"
    code b Bad '(open' C Grid
    fails_with 1 "codes/b.code:3: bad pattern" scua.py --codes codes dump.csv
    printf '[code info]\nname: Nameless\n' >codes/b.code
    fails_with 1 "codes/b.code:2: *'regexp'" scua.py --codes codes dump.csv
}

@test "every row is counted, or reported by line" {
    steps lmp,u,e05,1,128,3600, ,u,e05,1,128,3600, NA,u,e05,1,128,3600,
    printf '%s\n' '4,a,b,u,e05,1,128,3600,COMPLETED,,,,2G,0' '5,"a,b",u,e05,1,128,3600,COMPLETED,,,,2G,0' \
        '6,lmp,u,e05,1,128,"3,600",COMPLETED,,,,2G,0' '7,lmp,u,e05,1,12' >>dump.csv
    sed -i 1d dump.csv
    tables
    same 4,1 "$(cells CodeSize Overall Jobs),$(cells CodeSize LAMMPS Jobs)"
    [[ $stderr == *"dump.csv:4: row rejected"*"dump.csv:6: row rejected"*"dump.csv:7: row rejected"*"Rows rejected: 3 of 7"* ]]
}

# bats test_tags=slow
@test "all three plots are made, and those of power, lost time and each grouping" {
    steps lmp,u,e05,1,128,60,24000 '<b>',u,e05,2,256,60,
    ASAN_OPTIONS=detect_leaks=0 scua.py -g -t dump.csv >/dev/null # fontconfig keeps its caches
    for plot in codes_{usage,power,lost} {top15,overall}_boxplot motif_{usage,power,lost,top15_boxplot,overall_boxplot}; do
        same "0 0 9 96 0 0 7 8" "$(od -An -j16 -N8 -tu1 "scua_$plot.png" | xargs)" # 2400 x 1800
    done
}

@test "the tables are saved even if nobody reads the output, and a failure to save is an error" {
    steps lmp,u,e05,1,128,3600,
    scua.py -cwtlf dump.csv | true
    [[ -s scua_CPUFreqPower.csv ]]
    run -1 scua.py --csv --prefix absent/x dump.csv
    [[ $output == *"absent/x_CodeSize_weighted.csv: No such file"* ]]
}
