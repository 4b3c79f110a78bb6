PKG_CHECK_MODULES([MERGE], [libdw >= 0.171 libelf libzstd >= 1.4.0 sqlite3 >= 3.26 zlib])

dnl Zydis ships no pkg-config file. Without it, instructions have no kinds.
AC_ARG_WITH([zydis], [AS_HELP_STRING([--without-zydis], [do not decode x86-64 instructions])])
AS_IF([test "$with_zydis" != no],
      [AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeInstruction],
           [with_zydis=yes
            MERGE_LIBS="$MERGE_LIBS -lZydis"
            AC_DEFINE([HAVE_ZYDIS], [1], [Define if Zydis 4 is available.])],
           [AS_IF([test "$with_zydis" = yes], [AC_MSG_ERROR([Zydis 4 not found])])
            with_zydis=no])])
AM_CONDITIONAL([HAVE_ZYDIS], [test "$with_zydis" = yes])

AC_CHECK_LIB([stdc++], [__cxa_demangle], [MERGE_LIBS="$MERGE_LIBS -lstdc++ -lm -lpthread"],
    [AC_MSG_ERROR([libstdc++, which demangles C++ names, not found])])
