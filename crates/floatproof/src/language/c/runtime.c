/* Serves the calls of a replay. `compiled.rs` describes the lines that it reads and writes. */
#define _POSIX_C_SOURCE 200809L
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RETURNED = -2, ENDED = -1 };

void floatproof_call(int instance);

static FILE *replies;
static char **words;
static char *is_set;
static int instance, has_reached, has_given;

static void reply(const char *text)
{
    fprintf(replies, "%s]\n", text);
    fflush(replies);
}

double floatproof_float(int position) { return strtod(words[position], NULL); }

/* A negative number wraps here, and back again where it is converted to its own type. */
unsigned long long floatproof_integer(int position) { return strtoull(words[position], NULL, 10); }

/* A local static is set the first time that a call passes its declaration. */
int floatproof_is_due(int wanted, int position)
{
    return wanted == instance && !is_set[position] && (is_set[position] = 1);
}

void floatproof_reach(void) { has_reached = 1; }

void floatproof_fail(const char *file, int line)
{
    fprintf(stderr, "\n%s:%d:\n", file, line);
    reply("[\"assertion\"");
    _exit(0);
}

void floatproof_give(double number)
{
    fprintf(replies, "%s, \"%.17g\"", has_given++ ? "" : "[\"returned\"", number);
}

void floatproof_conclude(int how)
{
    if (how == RETURNED)
        reply(has_given ? "" : "[\"returned\"");
    else if (how == ENDED)
        reply(has_reached ? "[\"passed\"" : "[\"unreached\"");
    else
        reply(how ? "[\"passed\"" : "[\"false\"");
}

static void aborted(void)
{
    reply("[\"raised\", \"abort\"");
    _exit(0);
}

static void on_signal(int number)
{
    (void)number;
    aborted();
}

int main(void)
{
    /* The user's code must not read the requests. */
    FILE *requests = fdopen(dup(0), "r");
    char *line = NULL;
    size_t room = 0;
    replies = fdopen(dup(0), "w");
    if (!requests || !replies || !freopen("/dev/null", "r", stdin))
        return 1;
    signal(SIGABRT, on_signal);
    atexit(aborted);
    reply("[\"ready\"");
    for (ssize_t length; (length = getline(&line, &room, requests)) > 0; free(words), free(is_set)) {
        char *rest, **next = words = calloc(length + 1, sizeof *words);
        is_set = calloc(length, 1);
        instance = atoi(strtok_r(line, " \n", &rest));
        while ((*next++ = strtok_r(NULL, " \n", &rest)))
            ;
        has_reached = has_given = 0;
        floatproof_call(instance);
    }
    _exit(0);
}
