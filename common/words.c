#include "common/words.h"

#include <string.h>

char **words_split(char **words, char *text)
{
    while (*(text += strspn(text, " \t\n"))) {
        char *out = *words++ = text, quote = '\0';
        for (; *text && (quote || !strchr(" \t\n", *text)); text++) {
            if (*text == quote)
                quote = '\0';
            else if (!quote && (*text == '"' || *text == '\''))
                quote = *text;
            else if (*text == '\\' && text[1] &&
                     (!quote || (quote == '"' && strchr("\"\\", text[1]))))
                *out++ = *++text;
            else
                *out++ = *text;
        }
        if (quote)
            return NULL;
        text += *text != '\0';
        *out = '\0';
    }
    return words;
}
