// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "render/table_style.h"

/* clang-format off */
const struct table_style table_styles[] = {
	[TABLE_ALIGNED] = {
		.padded = true,
		.first_row = { "", "  ", "\n" }, .other_rows = { "", "  ", "\n" },
		.closing = "", .null = "-", .no = "no", .yes = "yes",
	},
	[TABLE_CSV] = {
		.first_row = { "", ",", "\n" }, .other_rows = { "", ",", "\n" },
		.closing = "", .null = "", .no = "0", .yes = "1",
	},
	[TABLE_JSON] = {
		.keyed = true, .no_rows = "[]\n",
		.first_row = { "[\n{", ", ", "}" }, .other_rows = { ",\n{", ", ", "}" },
		.closing = "\n]\n", .null = "null", .no = "false", .yes = "true",
	},
	[TABLE_LATEX] = {
		.padded = true, .tabular = "\\begin{tabular}{",
		.first_row = { "}\n\\hline\n", " & ", " \\\\\n\\hline\n" },
		.other_rows = { "", " & ", " \\\\\n" },
		.closing = "\\hline\n\\end{tabular}\n",
		.null = "--", .no = "no", .yes = "yes",
	},
	[TABLE_HTML] = {
		.padded = true,
		.first_row = { "<table>\n<tr><th>", "<th>", "\n" },
		.other_rows = { "<tr><td>", "<td>", "\n" },
		.closing = "</table>\n", .null = "&ndash;", .no = "no", .yes = "yes",
	},
};
/* clang-format on */

/* A spreadsheet would run these. A lone sign and a negative number are harmless. */
static bool looks_like_formula(const char *text, size_t length)
{
	size_t at = 1;

	if (!length || !(*text == '=' || *text == '+' || *text == '-' || *text == '@'))
		return false;
	while (*text == '-' && at < length && (isdigit((unsigned char)text[at]) || text[at] == '.'))
		at++;
	return at < length;
}

bool table_is_plain(enum table_format format, const char *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		unsigned char byte = bytes[i];

		if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\' || byte == ',')
			return false;
	}
	return length && format != TABLE_LATEX && format != TABLE_HTML &&
	       !looks_like_formula(bytes, length);
}

static void put_csv(FILE *out, const char *text)
{
	bool quoted = !*text || strpbrk(text, ",\"");

	if (quoted)
		fputc('"', out);
	if (looks_like_formula(text, strlen(text)))
		fputc('\'', out);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', out);
		fputc(*text, out);
	}
	if (quoted)
		fputc('"', out);
}

static void put_latex(FILE *out, const char *text)
{
	static const char *const spelled[128] = {
		['\\'] = "\\textbackslash{}",
		['^'] = "\\textasciicircum{}",
		['~'] = "\\textasciitilde{}",
		['<'] = "\\textless{}",
		['>'] = "\\textgreater{}",
		['|'] = "\\textbar{}",
		['`'] = "\\`{}",
		['"'] = "\\texttt{\\char34}",
	};

	for (; *text; text++) {
		unsigned char byte = *text;

		if (byte < 128 && spelled[byte])
			fputs(spelled[byte], out);
		else if (strchr("#$%&_{}", byte))
			fprintf(out, "\\%c", byte);
		/* The \\ before a row takes [ and * as its own, and -- is a dash. */
		else if (strchr("[*", byte) || (byte == '-' && text[1] == '-'))
			fprintf(out, "{%c}", byte);
		else
			fputc(byte, out);
	}
}

static void put_html(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("<>&\"'", *text))
			fprintf(out, "&#%d;", *text);
		else
			fputc(*text, out);
	}
}

char *table_quote(enum table_format format, const char *bytes, size_t length)
{
	char *text = malloc(TEXT_ESCAPED_SIZE(length)), *quoted = NULL;
	size_t size;
	FILE *out;

	if (!text)
		return NULL;
	if (format == TABLE_JSON) {
		json_t *string = json_stringn(text, text_valid(text, bytes, length));

		quoted = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
		json_decref(string);
		free(text);
		return quoted;
	}
	text_printable(text, bytes, length);
	if (format == TABLE_ALIGNED)
		return text;
	out = open_memstream(&quoted, &size);
	if (out) {
		(format == TABLE_LATEX ? put_latex :
		 format == TABLE_HTML  ? put_html :
					 put_csv)(out, text);
		fclose(out);
	}
	free(text);
	return quoted;
}
