dnl Only Slurm's headers are needed: its programs supply the functions when they load the plugin.
AC_ARG_WITH([slurm], [AS_HELP_STRING([--with-slurm@<:@=PREFIX@:>@],
    [build the Slurm plugin (default: if found, for the first srun on PATH)])])
AS_CASE([$with_slurm],
    [no], [],
    [yes|""], [AC_PATH_PROG([SRUN], [srun], [/usr/bin/srun])
               slurm_prefix=$(dirname "$(dirname "$(readlink -m "$SRUN")")")],
    [slurm_prefix=$with_slurm])
AS_IF([test "$with_slurm" != no],
    [AS_IF([test "$slurm_prefix" != /usr && test -f "$slurm_prefix/include/slurm/spank.h"],
           [SLURM_CPPFLAGS="-isystem $slurm_prefix/include"],
           [test "${with_slurm:-yes}" != yes && test "$slurm_prefix" != /usr],
           [AC_MSG_ERROR([$slurm_prefix/include/slurm/spank.h not found])])
     saved_cppflags=$CPPFLAGS
     CPPFLAGS="$SLURM_CPPFLAGS $CPPFLAGS"
     AC_CHECK_HEADER([slurm/spank.h], [with_slurm=yes],
         [AS_IF([test -n "$with_slurm"],
                [AC_MSG_ERROR([slurm/spank.h not found: install Slurm's development files])])
          with_slurm=no],
         [#include <stdint.h>])
     CPPFLAGS=$saved_cppflags])
AC_SUBST([SLURM_CPPFLAGS])
AM_CONDITIONAL([WITH_SLURM], [test "$with_slurm" = yes])
