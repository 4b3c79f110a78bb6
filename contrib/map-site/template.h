/* Fills a page from JSON. No value reaches the page unescaped.
 *
 *   {{a.b}}  {{a|FORM}}   a value, from the innermost object that has it; a dash for null
 *   {{#a}}...{{/a}}       for each item of an array; once for an object, or any other true value
 *   {{^a}}...{{/a}}       if it is absent, null, false, 0, "" or []
 *
 * template.c lists the forms. A section may not lie within one of the same name. */
#ifndef MAP_SITE_TEMPLATE_H
#define MAP_SITE_TEMPLATE_H

#include <jansson.h>
#include <stdio.h>

void template_print(const char *template, json_t *data, FILE *out);

#endif
