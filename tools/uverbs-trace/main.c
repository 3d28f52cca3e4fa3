// SPDX-License-Identifier: GPL-2.0
/* The command line. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command.h"
#include "compare.h"
#include "print.h"

#define MAX_PATIENCE 86400
#define misuse(format, ...) \
	die(EXIT_BAD_INPUT, format " See 'uverbs-trace --help'.", ##__VA_ARGS__)

static const char usage[] =
	"usage: uverbs-trace run    [--json] [--all] [--keep-secrets]\n"
	"                           [-o FILE] -- PROGRAM...\n"
	"       uverbs-trace record [--keep-secrets] -o FILE -- PROGRAM...\n"
	"       uverbs-trace show   [--json] [--all] FILE\n"
	"       uverbs-trace replay [--patience SECONDS] FILE -- PROGRAM...\n"
	"       uverbs-trace diff   FILE FILE\n"
	"Trace, record and replay what a program says to an RDMA driver.\n"
	"\n"
	"  -o FILE             where to write; without it, run prints to\n"
	"                      standard error\n"
	"  --json              one JSON object a line\n"
	"  --all               also print sysfs, netlink and interfaces\n"
	"  --keep-secrets      do not blank keys, or the netlink messages\n"
	"                      of other subsystems\n"
	"  --patience SECONDS  how long a replay may poll before it is\n"
	"                      stopped (default: 3); 0 never stops it\n"
	"\n"
	"run, record and replay exit as the program does, or with 125 if a\n"
	"replay was stopped or calls were lost, 126 if the program cannot be\n"
	"traced, and 127 if it is not found. diff exits with 1 if the\n"
	"recordings differ. 2 is for wrong usage or a bad recording.\n";

struct subcommand {
	const char *name;
	enum mode mode;
	int files;
	const char *options;
};

static const struct subcommand subcommands[] = {
	{ "run", MODE_RUN, 0, " --json --all --keep-secrets -o " },
	{ "record", MODE_RECORD, 0, " --keep-secrets -o " },
	{ "replay", MODE_REPLAY, 1, " --patience " },
	{ "show", MODE_OFF, 1, " --json --all " },
	{ "diff", MODE_OFF, 2, "" },
};

static bool show_record(struct reader *reader, uint64_t offset, void *context)
{
	const struct request *request = context;
	static struct text out;

	(void)offset;
	if (!kind_is_verbs(reader->call.head.kind) &&
	    !(request->options & OPTION_ALL))
		return true;
	out.length = 0;
	(request->options & OPTION_JSON ? print_json :
					  print_text)(&out, &reader->call);
	return fwrite(out.data, 1, out.length, stdout) == out.length;
}

static int show(struct request *request)
{
	struct reader *reader = recording_open(request->file);
	bool whole = reader_walk(reader, show_record, request);

	if (fflush(stdout) || ferror(stdout))
		die(EXIT_BAD_INPUT, "cannot write the output: %s.",
		    strerror(errno));
	if (!whole)
		die(EXIT_BAD_INPUT, "%s %s", request->file, reader->error);
	reader_free(reader);
	return 0;
}

static int diff(const char *const *files)
{
	struct reader *a = recording_open(files[0]),
		      *b = recording_open(files[1]);
	long different = diff_recordings(a, b, STDOUT_FILENO);

	if (different < 0)
		die(EXIT_BAD_INPUT, "%s %s", files[!a->error[0]],
		    a->error[0] ? a->error : b->error);
	reader_free(a);
	reader_free(b);
	return different ? EXIT_DIFFERENT : 0;
}

static bool is_help(const char *word)
{
	return !strcmp(word, "--help") || !strcmp(word, "-h");
}

static unsigned int parse_seconds(const char *word)
{
	unsigned long seconds = strtoul(word, NULL, 10);

	if (!*word || word[strspn(word, "0123456789")] ||
	    seconds > MAX_PATIENCE)
		misuse("--patience takes whole seconds up to %d, not '%s'.",
		       MAX_PATIENCE, word);
	return seconds;
}

/* 0 for an option that takes a value. */
static unsigned int flag_of(const char *name)
{
	if (!strcmp(name, " --json "))
		return OPTION_JSON;
	if (!strcmp(name, " --all "))
		return OPTION_ALL;
	return strcmp(name, " --keep-secrets ") ? 0 : OPTION_KEEP_SECRETS;
}

/* Returns the option's last word. */
static char **parse_option(struct request *request,
			   const struct subcommand *subcommand, char **word)
{
	char *value = strchr(*word, '='), name[32];

	if (is_help(*word))
		exit(fputs(usage, stdout) < 0);
	snprintf(name, sizeof(name), " %.*s ", (int)strcspn(*word, "="), *word);
	if (!strstr(subcommand->options, name) ||
	    strchr(name + 1, ' ') != name + strlen(name) - 1)
		misuse("%s has no option %s.", subcommand->name, *word);
	if (flag_of(name)) {
		if (value)
			misuse("the option%stakes no value.", name);
		request->options |= flag_of(name);
		return word;
	}
	value = value ? value + 1 : *++word;
	if (!value || !*value || !strcmp(value, "--"))
		misuse("the option%sneeds a value.", name);
	if (!strcmp(name, " -o "))
		request->file = value;
	else
		request->patience = parse_seconds(value);
	return word;
}

static int obey(const struct subcommand *subcommand, char **word)
{
	struct request request = { .mode = subcommand->mode,
				   .patience = DEFAULT_PATIENCE };
	const char *files[2] = {};
	bool options = true;
	int count = 0;

	for (; *word; word++) {
		if (options && !strcmp(*word, "--"))
			options = false;
		else if (options && **word == '-' && (*word)[1])
			word = parse_option(&request, subcommand, word);
		else if (count < subcommand->files &&
			 (options || !request.mode))
			files[count++] = *word;
		else
			break;
	}
	if (count < subcommand->files || (*word && !request.mode))
		misuse("%s takes %s.", subcommand->name,
		       subcommand->files > 1 ? "two files" : "one file");
	if (count)
		request.file = files[0];
	if (count && !request.mode)
		return count > 1 ? diff(files) : show(&request);
	if (request.mode == MODE_RECORD && !request.file)
		misuse("record needs -o FILE.");
	if (!*word)
		misuse("%s needs a program to run.", subcommand->name);
	request.program = word;
	return launch(&request);
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		fputs(usage, stderr);
		return EXIT_BAD_INPUT;
	}
	if (is_help(argv[1]))
		return fputs(usage, stdout) < 0;
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++)
		if (!strcmp(argv[1], subcommands[i].name))
			return obey(&subcommands[i], argv + 2);
	misuse("there is no command '%s'.", argv[1]);
}
