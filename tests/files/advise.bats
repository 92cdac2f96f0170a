# SPDX-License-Identifier: GPL-2.0-or-later
# Letters from sacct's output, and their way through a real mail server on loopback.
load helpers

# job ID USER NAME NODES CPU-HOURS: an hour on nodes of 8 CPUs and 500 W, in a script with no srun.
job() {
    echo "$1|$2|$3|COMPLETED|$4|$((8 * $4))|1800000000|1800003600|$5:00:00|$((1800000 * $4))"
    echo "$1.batch||batch|COMPLETED|1|8|1800000000|1800003600|$5:00:00|"
}

setup() {
    {
        echo 'JobID|User|JobName|State|NNodes|NCPUS|Start|End|TotalCPU|ConsumedEnergyRaw'
        job 1 user1 small 3 08 && job 2 user1 large 21 08 && job 3 user1 sound 1 08
        job 4 user2 lmp 17 08 && job 5 user3 tiny 2 08 && job 6 user4 sound 1 08
        job 7 '-oQ Bcc: user9@example.org' odd 15 08
    } >jobs.txt
    cat >site.yaml <<EOF
cluster: test
report: { cost_per_node_hour: 2, currency: EUR }
advise:
  from: Hjälp <support@example.org>
  domain: example.org
  sendmail: sendmail
  sent: state/sent
EOF
}

teardown() {
    [[ -z ${server-} ]] || kill "$server"
}

advise() {
    workviz advise --input jobs.txt --config site.yaml "$@"
}

# msmtp is the sendmail, and aiosmtpd puts what it accepts in mail/new.
start_mail_server() {
    /usr/bin/python3 -u - >port 3>&- <<'EOF' &
import asyncio
from aiosmtpd.handlers import Mailbox
from aiosmtpd.smtp import SMTP

async def serve():
    server = await asyncio.get_running_loop().create_server(lambda: SMTP(Mailbox("mail"), hostname="test"), "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1])
    await server.serve_forever()

asyncio.run(serve())
EOF
    server=$!
    timeout 60 sh -c 'until [ -s port ]; do sleep 0.1; done'
    printf '#!/bin/sh\nexec msmtp --host=127.0.0.1 --port=%s --from=support@example.org "$@"\n' "$(<port)" >sendmail
    chmod +x sendmail
}

@test "the costliest people come first, each with the pattern, its jobs, the saving and the change" {
    json=$(advise --format json)
    holds '.people | map(.user) == ["user1", "user2", "-oQ Bcc: user9@example.org", "user3"]'
    holds '.people[0] | .core_hours == 176 and (.kwh | is(11)) and (.cost | is(44)) and .sent == false'
    holds '.people[0].habits | length == 1 and (.[0] | .kind == "unused_nodes" and .jobs == 2 and .examples == ["2", "1"])'
    holds '.people[3].withheld | test("under advise.least_core_hours")'
    run -0 --separate-stderr advise -n 1
    [[ ${lines[1]} == "Subject: Your jobs on test could save up to 176 core-hours" && $stderr == *"first 1 of 4"* ]]
    [[ $output == *"176 core-hours, 11.0 kWh and 44.0 EUR"*"2 jobs."*"job 2 (see also 1)"*"#SBATCH --nodes=1"* ]]
    [[ ! -e state ]]
    run -0 --separate-stderr advise -u user4
    [[ -z $output && $stderr == *"no job"*wasteful* ]]
}

# bats test_tags=slow
@test "letters are mailed once, not to those who opted out, and no name reaches a header" {
    start_mail_server
    printf '\xef\xbb\xbfName;Since\r\n"USER2@example.org";2026\r\n' >out.csv
    printf 'Subject: {core_hours} kärntimmar på {cluster}\r\n\r\nHej {user}\r\n.\r\n{habits}\r\n' >letter.txt
    printf '  opt_out: out.csv\n  letter: letter.txt\n' >>site.yaml
    run -0 advise --mail
    [[ $output == "user1: sent"*"user2: not sent: opted out"*"makes no address"*"user3: not sent"* ]]
    json=$(/usr/bin/python3 -c 'import email, email.policy, glob, json
letters = [email.message_from_binary_file(open(path, "rb"), policy=email.policy.default) for path in glob.glob("mail/new/*")]
print(json.dumps([dict(letter.items(), body=letter.get_content()) for letter in letters]))')
    holds 'length == 1 and (.[0] | .["X-RcptTo"] == "user1@example.org" and .To == "user1@example.org"
        and .From == "Hjälp <support@example.org>" and .Subject == "176 kärntimmar på test"
        and (.body | test("^Hej user1\n.\n1. Up to 176 .*--nodes=1"; "p")))'

    run -0 advise --mail
    [[ ${lines[0]} == "user1: not sent: written to on $(date +%F)" ]]
    echo "$(date -d '-31 days' +%s) user1" >state/sent
    advise --mail
    [[ $(find mail/new -type f | wc -l) == 2 ]]
}

@test "a letter that was not taken is not noted, and a bad template or list sends nothing" {
    ln -s /bin/false sendmail
    run -1 advise --mail -n 1
    [[ $output == *"did not take the letter to user1@example.org"* && ! -s state/sent ]]
    echo '  letter: letter.txt' >>site.yaml
    printf 'Subject: For {user}\n\n{habits}\n' >letter.txt
    fails_with 1 "{user} cannot stand in the subject" advise --mail
    printf 'Hello\n{habits}\n' >letter.txt
    fails_with 1 "must start with Subject:" advise
    sed -i 's/letter: letter.txt/opt_out: missing.txt/' site.yaml
    fails_with 1 "missing.txt: No such file" advise --mail
    sed -i '/from:/d' site.yaml
    fails_with 1 "needs advise.from" advise --mail
}
