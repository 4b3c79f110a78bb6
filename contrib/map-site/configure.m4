with_site_server=no
AS_IF([test "$site_asked" != no],
    [PKG_CHECK_MODULES([SITE], [libmicrohttpd >= 0.9.59 munge sqlite3 >= 3.26],
        [with_site_server=yes],
        [AS_IF([test "$site_asked" = yes],
               [AC_MSG_ERROR([--with-site needs the development files of libmicrohttpd])])])])
AM_CONDITIONAL([WITH_SITE_SERVER], [test "$with_site_server" = yes])
