# SPDX-License-Identifier: GPL-2.0-or-later
# The fuzz targets' seeds, and every input that has broken one, under the sanitizers.
load helpers

@test "every kept input passes its fuzz target" {
    local folder
    for folder in "$top"/tests/fuzz/inputs/*; do
        run -0 "$top/build/fuzz/replay/${folder##*/}" "$folder"/*
        [[ ${lines[-1]} == "$folder"/* ]]
    done
}
