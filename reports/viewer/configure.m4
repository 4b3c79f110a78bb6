dnl A release's tarball carries the built page. A checkout needs Node to build it.
AC_ARG_WITH([viewer], [AS_HELP_STRING([--without-viewer],
    [leave out the browser interface (default: built if Node or a built page is found)])])
viewer_needs_node=no
AS_IF([test "$with_viewer" = no], [],
    [test -f "$srcdir/reports/viewer/built/page.html"], [with_viewer=yes],
    [AC_PATH_PROGS([NODE], [node nodejs])
     AC_PATH_PROG([NPM], [npm])
     AS_IF([test -n "$NODE" && test -n "$NPM" &&
            "$NODE" -e 'process.exit(parseInt(process.versions.node) >= 18 ? 0 : 1)'],
           [with_viewer=yes viewer_needs_node=yes],
           [test -n "$with_viewer"],
           [AC_MSG_ERROR([the viewer needs Node 18 and npm, or a release's tarball])],
           [with_viewer=no])])
AS_IF([test "$with_viewer" = yes], [AC_DEFINE([HAVE_VIEWER], [1], [Build the viewer.])])
AM_CONDITIONAL([HAVE_VIEWER], [test "$with_viewer" = yes])
AM_CONDITIONAL([VIEWER_NEEDS_NODE], [test "$viewer_needs_node" = yes])
