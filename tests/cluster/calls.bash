# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Compares the shim's table of calls with an MPI.

# The calls that need no other rank and start no transfer, and so count as work.
local_calls='^((Abi|Aint|Attr|Errhandler|Error|Get|Grequest|Group|Info|Keyval|Op|Status|T|Type|Add_error|Remove_error)_.*
|.*_(f2c|c2f|fromint|toint|errhandler|keyval|attr|name|port|attach|attach_buffer)
|(Comm|File|Session|Win)_get_.*|(Un)?[Pp]ack.*|(Alloc|Free)_mem|Wti(me|ck)
|Comm_(compare|group|rank|remote_group|remote_size|size|test_inter)
|(Cart|Cartdim|Graph|Graphdims|Dist_graph)_(coords|get|map|rank|shift|neighbors|neighbors_count)
|Abort|Address|Cancel|Dims_create|File_seek|Finalized|Initialized|Is_thread_main|Query_thread|Reduce_local
|Register_datarep|Request_free|Session_set_info|Test_cancelled|Topo_test|Win_detach|Win_shared_query)$'

# table_fits COMPILER...: each call that its library exports is local, or is in the table with the
# arguments that its mpi.h declares. Fortran adds the error code and the length of each string.
table_fits() {
    local library
    sed -n 's/^ *X(\([A-Za-z_]*\), \([0-9]*\), \([0-9]*\),.*/\1 \2 \3/p' "$top/schema/abi/calls.h" | sort >table
    printf '#include <mpi.h>\nint main(void) { return MPI_Finalize(); }\n' >probe.c
    "$@" -aux-info prototypes -o probe probe.c
    library=$(ldd probe | awk '$1 ~ /^libmpi(ch|_abi)?\.so/ { print $3 }')
    nm -D --defined-only "$library" | sed -En 's/_c$//; s/.* PMPI_([A-Z][a-z][a-z_0-9]*)$/\1/p' |
        grep -vE "${local_calls//$'\n'/}" | sort -u >exported
    (($(wc -l <exported) > 150))

    # MPI_Init takes no arguments in Fortran, and MPI_Pcontrol any number in C.
    sed -n 's/.* extern int MPI_\([A-Za-z_]*\) (\(.*\));$/\1,\2/p' prototypes | awk -F, '{
        words = $2 == "void" ? 0 : NF - 1
        print $1, words, words + 1 + gsub(/char/, "")
    }' | sort -u | join - exported | sed 's/^Init 2 4/Init 2 1/; s/^Init_thread 4 6/Init_thread 4 3/; s/^Pcontrol .*/Pcontrol 6 6/' >declared
    diff exported <(cut -d' ' -f1 declared)
    run -1 grep -vxFf table declared
}
