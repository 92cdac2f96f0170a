# SPDX-License-Identifier: GPL-2.0-or-later
load helpers

@test "scua's kept dump is its owner's alone, and takes the place of no other file" {
    umask 022
    scua --dump-only
    scua --dump-only
    [[ $(stat -c %a scua_sacct.csv) == 600 ]]
    echo thesis >scua_sacct.csv
    fails_with 1 "scua_sacct.csv exists, and is not workviz's" scua --keep
    [[ $(cat scua_sacct.csv*) == thesis ]]
}
