#ifndef COMMON_WORDS_H
#define COMMON_WORDS_H

/* Splits `text` in place at blanks, with a shell's quotes and backslashes but no expansion. `words`
 * has room for one to every two bytes, rounded up. Returns the end of the words, or NULL if a quote
 * is left open. */
char **words_split(char **words, char *text);

#endif
