AC_ARG_WITH([server], [AS_HELP_STRING([--without-server],
    [leave out the viewer's server, but keep --export=X.html (default: built if libmicrohttpd is found)])])
AS_IF([test "$with_server" != no], [
    have_server=no
    AS_IF([test "$with_viewer" = yes],
          [PKG_CHECK_MODULES([SERVER], [libmicrohttpd >= 0.9.59], [have_server=yes], [:])])
    AS_IF([test "$with_server$have_server" = yesno],
          [AC_MSG_ERROR([the viewer's server needs the viewer and libmicrohttpd])])
    with_server=$have_server])
AS_IF([test "$with_server" = yes], [AC_DEFINE([HAVE_SERVER], [1], [Build the viewer's server.])])
AM_CONDITIONAL([HAVE_SERVER], [test "$with_server" = yes])
