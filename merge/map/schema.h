/* The tables of a .map file. docs/formats.md describes them. */
#ifndef MERGE_MAP_SCHEMA_H
#define MERGE_MAP_SCHEMA_H

#include "common/activity.h"
#include "common/metric.h"

#define ACTIVITY_COLUMN(constant, name) ", " name "_ns INTEGER"
#define METRIC_COLUMN(constant, name, kind, unit, title) ", metric_" name " INTEGER"
#define ACTIVITY_ROW(constant, name)                                                               \
    " UNION ALL SELECT rank, '" name "', " name "_ns / 1e9 FROM map_ranks"

/* clang-format off */
#define SCHEMA_TABLES \
    "CREATE TABLE run(key TEXT, value);" \
    "CREATE TABLE map_notes(id INTEGER PRIMARY KEY, text TEXT);" \
    "CREATE TABLE map_hosts(id INTEGER PRIMARY KEY, name TEXT, physical_cores INTEGER," \
    " logical_cores INTEGER, memory_bytes INTEGER);" \
    "CREATE TABLE map_libraries(id INTEGER PRIMARY KEY, name TEXT, path TEXT, build_id BLOB," \
    " has_lines INTEGER);" \
    "CREATE TABLE map_files(id INTEGER PRIMARY KEY, path TEXT, text BLOB);" \
    "CREATE TABLE map_functions(id INTEGER PRIMARY KEY, name TEXT, library INTEGER, file INTEGER," \
    " self_ns INTEGER, total_ns INTEGER);" \
    "CREATE TABLE map_lines(id INTEGER PRIMARY KEY, file INTEGER, line INTEGER, function INTEGER," \
    " self_ns INTEGER, total_ns INTEGER);" \
    "CREATE TABLE map_nodes(id INTEGER PRIMARY KEY, parent INTEGER, function INTEGER," \
    " file INTEGER, line INTEGER, inlined INTEGER, worker_ns INTEGER, helper_ns INTEGER" \
    ACTIVITIES(ACTIVITY_COLUMN) ");" \
    "CREATE TABLE map_calls(id INTEGER PRIMARY KEY, name TEXT, activity TEXT, is_mpi INTEGER," \
    " is_metadata INTEGER, has_bytes INTEGER, calls INTEGER, bytes_sent INTEGER," \
    " bytes_received INTEGER, ns INTEGER);" \
    "CREATE TABLE map_ranks(rank INTEGER PRIMARY KEY, host INTEGER, threads INTEGER," \
    " allowed_cpus INTEGER, last_node INTEGER, ending TEXT, start_offset_ns INTEGER," \
    " window_ns INTEGER, own_ns INTEGER, peak_rss_bytes INTEGER" \
    ACTIVITIES(ACTIVITY_COLUMN) METRICS(METRIC_COLUMN) ");" \
    "CREATE TABLE map_series(name TEXT, kind TEXT, unit TEXT, absent TEXT, slots BLOB);" \
    "CREATE TABLE map_timelines(rank INTEGER, slots BLOB, stacks BLOB);"

#define SCHEMA_VIEWS \
    "CREATE VIEW activity(rank, kind, seconds) AS SELECT 0, '', 0.0 WHERE 0" \
    ACTIVITIES(ACTIVITY_ROW) ";" \
    "CREATE VIEW functions(name, library, file, self_seconds, total_seconds) AS" \
    " SELECT f.name, l.name, s.path, f.self_ns / 1e9, f.total_ns / 1e9 FROM map_functions f" \
    " LEFT JOIN map_libraries l ON l.id = f.library LEFT JOIN map_files s ON s.id = f.file;" \
    "CREATE VIEW lines(file, line, function, self_seconds, total_seconds) AS" \
    " SELECT s.path, l.line, f.name, l.self_ns / 1e9, l.total_ns / 1e9 FROM map_lines l" \
    " JOIN map_files s ON s.id = l.file JOIN map_functions f ON f.id = l.function;" \
    "CREATE VIEW mpi_calls(name, calls, bytes_sent, bytes_received, seconds) AS" \
    " SELECT name, calls, bytes_sent, bytes_received, ns / 1e9 FROM map_calls WHERE is_mpi;"
/* clang-format on */

#endif
