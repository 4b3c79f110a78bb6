#include "merge/map/database.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/file_io.h"

struct open_file {
    sqlite3_file base;
    struct database *database;
    int characteristics;
};

static struct database *database_of(sqlite3_file *file)
{
    return ((struct open_file *)file)->database;
}

static int io_failure(sqlite3_file *file, int result)
{
    database_of(file)->io_errno = errno;
    return result;
}

static int read_file(sqlite3_file *file, void *buffer, int size, sqlite3_int64 offset)
{
    struct database *database = database_of(file);
    if ((uint64_t)size > database->read_quota)
        return SQLITE_IOERR_READ;
    database->read_quota -= (uint64_t)size;
    memset(buffer, 0, (size_t)size);
    if (file_read_at(database->fd, buffer, (size_t)size, (uint64_t)offset) == 0)
        return SQLITE_OK;
    return errno == ENODATA ? SQLITE_IOERR_SHORT_READ : io_failure(file, SQLITE_IOERR_READ);
}

static int write_file(sqlite3_file *file, const void *buffer, int size, sqlite3_int64 offset)
{
    return file_write_at(database_of(file)->fd, buffer, (size_t)size, (uint64_t)offset) < 0
               ? io_failure(file, SQLITE_IOERR_WRITE)
               : SQLITE_OK;
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size)
{
    return ftruncate(database_of(file)->fd, size) < 0 ? io_failure(file, SQLITE_IOERR_TRUNCATE)
                                                      : SQLITE_OK;
}

static int measure_file(sqlite3_file *file, sqlite3_int64 *size)
{
    struct stat status;
    if (fstat(database_of(file)->fd, &status) < 0)
        return io_failure(file, SQLITE_IOERR_FSTAT);
    *size = status.st_size;
    return SQLITE_OK;
}

static int characteristics_of(sqlite3_file *file)
{
    return ((struct open_file *)file)->characteristics;
}

/* SQLite fixes these signatures. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static int close_file(sqlite3_file *file)
{
    return SQLITE_OK;
}

static int skip_lock_or_sync(sqlite3_file *file, int kind)
{
    return SQLITE_OK;
}

static int report_no_lock(sqlite3_file *file, int *is_locked)
{
    *is_locked = 0;
    return SQLITE_OK;
}

static int control_file(sqlite3_file *file, int operation, void *argument)
{
    return SQLITE_NOTFOUND;
}

static int sector_size_of(sqlite3_file *file)
{
    return 512;
}

static int report_no_file(sqlite3_vfs *vfs, const char *name, int flags, int *exists)
{
    *exists = 0;
    return SQLITE_OK;
}

static int skip_delete(sqlite3_vfs *vfs, const char *name, int sync)
{
    return SQLITE_OK;
}

static int copy_name(sqlite3_vfs *vfs, const char *name, int size, char *out)
{
    sqlite3_snprintf(size, out, "%s", name);
    return SQLITE_OK;
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                     int *flags_out)
{
    static const sqlite3_io_methods methods = {
        .iVersion = 1,
        .xClose = close_file,
        .xRead = read_file,
        .xWrite = write_file,
        .xTruncate = truncate_file,
        .xSync = skip_lock_or_sync,
        .xFileSize = measure_file,
        .xLock = skip_lock_or_sync,
        .xUnlock = skip_lock_or_sync,
        .xCheckReservedLock = report_no_lock,
        .xFileControl = control_file,
        .xSectorSize = sector_size_of,
        .xDeviceCharacteristics = characteristics_of,
    };
    file->pMethods = NULL;
    if (!(flags & SQLITE_OPEN_MAIN_DB))
        return SQLITE_CANTOPEN;
    *(struct open_file *)file = (struct open_file){
        {&methods}, vfs->pAppData, flags & SQLITE_OPEN_READONLY ? SQLITE_IOCAP_IMMUTABLE : 0};
    if (flags_out)
        *flags_out = flags;
    return SQLITE_OK;
}

// NOLINTEND(misc-unused-parameters)

int database_open(struct database *database, int fd, bool writable)
{
    *database = (struct database){.fd = fd, .read_quota = UINT64_MAX};
    const sqlite3_vfs *standard = sqlite3_vfs_find(NULL);
    if (!standard)
        return SQLITE_NOMEM;
    snprintf(database->vfs_name, sizeof database->vfs_name, "descriptor-%d", fd);
    sqlite3_vfs *vfs = &database->vfs;
    *vfs = *standard;
    vfs->zName = database->vfs_name;
    vfs->pAppData = database;
    vfs->szOsFile = sizeof(struct open_file);
    vfs->xOpen = open_file;
    vfs->xDelete = skip_delete;
    vfs->xAccess = report_no_file;
    vfs->xFullPathname = copy_name;
    sqlite3_vfs_register(vfs, false);
    int flags = writable ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    return sqlite3_open_v2("profile", &database->connection, flags | SQLITE_OPEN_NOMUTEX,
                           vfs->zName);
}

void database_close(struct database *database)
{
    sqlite3_close(database->connection);
    sqlite3_vfs_unregister(&database->vfs);
}
