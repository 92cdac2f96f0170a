# SPDX-License-Identifier: GPL-2.0-or-later
# The tests' own tools: no check passes on nothing, and no failure is forgotten.
load helpers

# bats test_tags=slow
@test "a check fails on a field that is missing or null, on no items, and on no JSON" {
    local check
    json='{"one": 1, "none": null, "list": []}'
    holds '.one < 2 and .one >= 1 and (.one | near(1.05)) and unknown("none")'
    for check in '.missing < 0.05' '.none <= 1' '1 > .missing' '.missing | near(0)' 'unknown("missing")' \
        '.list | all(. == 1)' '.list[] == 1' '(.one, .missing) == 1' '(.missing, .one) == 1'; do
        run -1 holds "$check"
    done
    json=
    run -1 holds true
}

# bats test_tags=slow
@test "a test that would pass the second time counts as failed" {
    printf '@%s "%s" { %s; }\n' test sound true test flaky "! mkdir '$PWD/tried'" >flaky.bats
    run -1 env -i "PATH=${PATH//"$BATS_LIBEXEC:"/}" "WORKVIZ_SLURM=${WORKVIZ_SLURM-}" "$top/tests/run" flaky.bats 3>&-
    same "1 passed, 1 failed" "${lines[-1]}"
}
