#include "common/config.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/number.h"

enum {
    FILE_BYTES_MAX = 64 * 1024,
    LINE_BYTES = 2 * CONFIG_TEXT_BYTES
};

enum value_kind {
    VALUE_PATH,
    VALUE_OPTIONAL_PATH,
    VALUE_TEXT,
    VALUE_NUMBER,
    VALUE_SWITCH
};

#define KEY(name) #name, offsetof(struct config, name)

static const struct key {
    const char *name;
    size_t offset;
    enum value_kind kind;
    unsigned most;
    const char *expected;
} keys[] = {
    {KEY(spool), VALUE_PATH, 0, "an absolute path"},
    {KEY(site), VALUE_TEXT, 0, "a URL"},
    {KEY(munge_socket), VALUE_OPTIONAL_PATH, 0, "an absolute path"},
    {KEY(hook_timeout), VALUE_NUMBER, 3600, "whole seconds, from 1 to 3600"},
    {KEY(merge_timeout), VALUE_NUMBER, 86400, "whole seconds, from 1 to 86400"},
    {KEY(stale_days), VALUE_NUMBER, 3650, "whole days, from 1 to 3650"},
    {KEY(embed_sources), VALUE_SWITCH, 0, "yes or no"},
};

void config_defaults(struct config *config)
{
    *config = (struct config){.spool = "/var/tmp",
                              .hook_timeout = 30,
                              .merge_timeout = 900,
                              .stale_days = 7,
                              .embed_sources = true};
}

/* Besides ASCII's blanks, those that editors and web pages slip in: the byte-order mark, the
 * no-break space and the zero-width space. */
static const char *const blanks[] = {" ", "\t", "\f", "\xef\xbb\xbf", "\xc2\xa0", "\xe2\x80\x8b"};

static char *trim(char *text)
{
    for (size_t i = 0; i < sizeof blanks / sizeof *blanks;) {
        size_t width = strlen(blanks[i]), length = strlen(text);
        if (strncmp(text, blanks[i], width) == 0) {
            text += width;
            i = 0;
        } else if (length >= width && strcmp(text + length - width, blanks[i]) == 0) {
            text[length - width] = '\0';
            i = 0;
        } else {
            i++;
        }
    }
    return text;
}

static char *unquote(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || !strchr("\"'", text[0]) || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

static void cut_comment(char *line)
{
    char quote = '\0';
    for (char *at = line; *at; at++) {
        if (*at == quote) {
            quote = '\0';
        } else if (!quote && strchr("\"'", *at) && strchr(at + 1, *at)) {
            quote = *at;
        } else if (!quote && *at == '#' && (at == line || strchr(" \t", at[-1]))) {
            *at = '\0';
            return;
        }
    }
}

static bool store_switch(bool *field, const char *value)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strcasecmp(value, words[i]) == 0) {
            *field = i % 2;
            return true;
        }
    }
    return false;
}

static bool store(struct config *config, const struct key *key, const char *value)
{
    void *field = (char *)config + key->offset;
    if (key->kind == VALUE_SWITCH)
        return store_switch(field, value);
    if (key->kind == VALUE_NUMBER)
        return number_parse(value, 1, key->most, field);
    bool is_path = key->kind == VALUE_PATH || (key->kind == VALUE_OPTIONAL_PATH && *value);
    if ((is_path && *value != '/') || strlen(value) >= CONFIG_TEXT_BYTES)
        return false;
    memcpy(field, value, strlen(value) + 1);
    return true;
}

static int apply_line(struct config *config, char *line, struct error *error)
{
    line = trim(line);
    cut_comment(line);
    if (!*line)
        return 0;
    char *equals = strchr(line, '=');
    if (!equals)
        return error_set(error, EINVAL, "expected key = value, found \"%.80s\"", line);
    *equals = '\0';
    const char *name = trim(line), *value = unquote(trim(equals + 1));

    char known[256] = "";
    for (const struct key *key = keys; key < keys + sizeof keys / sizeof *keys; key++) {
        if (strcasecmp(name, key->name) == 0)
            return store(config, key, value)
                       ? 0
                       : error_set(error, EINVAL, "%s takes %s, not \"%.80s\"", key->name,
                                   key->expected, value);
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", key->name);
    }
    return error_set(error, EINVAL, "unknown key \"%.80s\": the keys are %s", name, known);
}

static int apply_text(struct config *config, const char *text, size_t length, struct error *error)
{
    char line[LINE_BYTES];
    if (length >= sizeof line)
        return error_set(error, EINVAL, "longer than %d bytes", LINE_BYTES - 1);
    memcpy(line, text, length);
    line[length] = '\0';
    return apply_line(config, line, error);
}

int config_parse(struct config *config, const char *text, size_t size, const char *origin,
                 struct error *error)
{
    if (size > 0 && memchr(text, '\0', size))
        return error_set(error, EINVAL, "%s is not plain text: save it as UTF-8", origin);
    int status = 0;
    for (size_t start = 0, number = 1; start < size; number++) {
        size_t end = start;
        while (end < size && text[end] != '\n' && text[end] != '\r')
            end++;
        struct error cause;
        if (apply_text(config, text + start, end - start, &cause) < 0 && status == 0)
            status = error_set(error, EINVAL, "%s, line %zu: %s", origin, number, cause.text);
        start = end + 1 + (end + 1 < size && text[end] == '\r' && text[end + 1] == '\n');
    }
    return status;
}

static int apply_file(struct config *config, const char *path, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return errno == ENOENT ? 0 : error_set(error, errno, "cannot read %s: %m", path);
    char *text = malloc(FILE_BYTES_MAX + 1);
    size_t size = text ? fread(text, 1, FILE_BYTES_MAX + 1, file) : 0;
    int status;
    if (!text || ferror(file))
        status = error_set(error, errno, "cannot read %s: %m", path);
    else if (size > FILE_BYTES_MAX)
        status = error_set(error, EFBIG, "%s is longer than %d bytes", path, FILE_BYTES_MAX);
    else
        status = config_parse(config, text, size, path, error);
    free(text);
    fclose(file);
    return status;
}

int config_load(struct config *config, const char *path, int argument_count, char *const *arguments,
                struct error *error)
{
    config_defaults(config);
    int status = apply_file(config, path, error);
    for (int i = 0; i < argument_count; i++) {
        struct error cause;
        if (apply_text(config, arguments[i], strlen(arguments[i]), &cause) < 0 && status == 0)
            status = error_set(error, EINVAL, "plugstack.conf: %s", cause.text);
    }
    return status;
}
