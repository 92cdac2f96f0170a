// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/cli/version.h"

#include <stdio.h>

#include "reporter/model/digest.h"
#include "reporter/read/dump/dump_layout.h"
#include "schema/abi/calls.h"
#include "schema/record/part.h"
#include "schema/record/trace.h"
#include "schema/sensors/driver.h"

#ifdef WITH_SLURM
#include "reporter/store/migrate.h"
#endif

void version_print(void)
{
    puts("workviz " PACKAGE_VERSION);
#ifdef WITH_SLURM
    puts("Slurm:     built for " SLURM_RELEASE "; the plugin loads only in that series");
    printf("Database:  client %s, schema %d\n", mysql_get_client_info(), SCHEMA_VERSION);
#else
    puts("Slurm:     none, so no merge, db, serve, nodes or doctor, and jobs only from files");
    puts("Database:  none");
#endif
    printf("Formats:   up to part %d, trace %d, summary %d, digest %d, dump %d\n", PART_VERSION,
           TRACE_VERSION, SUMMARY_VERSION, DIGEST_VERSION, DUMP_VERSION);
    printf("MPI:       %d calls, of any MPI that is linked dynamically\n", CALL_COUNT);
    printf("Energy:    %s, %s, %s, %s\n", cray_driver.name, rapl_driver.name,
           hwmon_meter_driver.name, nvml_driver.name);
}
