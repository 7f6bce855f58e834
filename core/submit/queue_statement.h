// The queue statement: `queue [COUNT] [VARIABLES] [in | from] [SLICE] [ITEMS]`.
#pragma once

#include "core/config/statements.h"
#include "core/submit/run.h"

enum { JOB_LIMIT = 1000000 }; // in one file

// A zeroed one is empty and ready.
typedef struct {
    int64_t count;              // of procs for each item
    Strings variables;          // none without `in` or `from`
    Strings items;              // one empty item without them
    int64_t first, end, stride; // the items that are taken
    bool is_table;              // only commas separate fields
    Arena arena;
} QueueStatement;

// What follows the keyword; NULL if the line is not a queue statement.
const char *queue_statement_arguments(const char *line);
// `arguments` have been expanded. It takes from the statement's reader the lines of a long list.
bool queue_statement_read(QueueStatement *queue, SubmitRun *run, const char *arguments,
                          const Statement *statement, Error *error);
// Appends a value for each variable; the last takes the rest of the item.
void queue_statement_fields(const QueueStatement *queue, const char *item, Arena *arena,
                            Strings *fields);
void queue_statement_free(QueueStatement *queue);
