// How far the pool has done what was predicted, and each miss.
#include <time.h>

#include "core/source/live.h"
#include "views/format.h"
#include "views/views.h"

typedef struct {
    int64_t made;
    const char *after, *schedd, *job, *miss;
} MissRow;

static const Column columns[] = {
    {"predicted_at", "PREDICTED", USEFUL, FORMAT_CLOCK, FIELD(MissRow, made)},
    {"after", "AFTER", USEFUL, FORMAT_TEXT, FIELD(MissRow, after)},
    {"schedd", "SCHEDD", EXTRA, FORMAT_HOST, FIELD(MissRow, schedd)},
    {"job", "JOB", ESSENTIAL, FORMAT_TEXT, FIELD(MissRow, job)},
    {"miss", "MISS", ESSENTIAL, FORMAT_TEXT, FIELD(MissRow, miss)},
};

static const RowType miss_rows = {"miss", COLUMNS(columns)};

static const char *occasion(const Score *score, Arena *arena)
{
    return score->apply ? arena_format(arena, "apply %lld", (long long)score->apply) : "no change";
}

static void add_misses(Page *page, Table *table, const Score *score)
{
    static const char *const words[2][2] = {
        {"started, which was not predicted", "was predicted to start, and did not"},
        {"was evicted, which was not predicted", "was predicted to be evicted, and was not"}};
    vec_each(miss, &score->misses) {
        MissRow row = {score->made, occasion(score, &page->arena), miss->job.schedd,
                       job_key_id(miss->job, &page->arena), words[miss->eviction][miss->predicted]};
        table_add(table, (Row){.key = table->rows.count, .data = page_keep(page, &row)});
    }
}

static void add_summary(Page *page, const Scoreboard *board)
{
    Arena *arena = &page->arena;
    line_format(page_text(page), board->missed ? ROLE_WARNING : ROLE_TEXT,
                "%zu of %zu starts and evictions agree, over %s.", board->agreed,
                board->agreed + board->missed, format_count(arena, board->judged, "prediction"));
    vec_each(score, &board->scores)
        if (score->apply || score == &board->scores.at[board->scores.count - 1])
            line_format(page_more(page), ROLE_TEXT,
                        "After %s: %zu as predicted, %zu on a like job, %zu missed, %zu "
                        "unforeseeable.",
                        occasion(score, arena), score->exact, score->alike, score->misses.count,
                        score->unforeseeable);
    int64_t left = board->open ? prediction_due(board->open) - time(NULL) : 0;
    if (board->open)
        line_format(page_more(page), ROLE_MUTED, "The next is scored in %s.",
                    format_duration(arena, left > 0 ? left : 0));
}

static json_t *summary_json(const Scoreboard *board)
{
    json_t *scores = json_array();
    vec_each(score, &board->scores)
        json_array_append_new(scores,
                              json_pack("{sI sI sI sI sI sI}", "apply", (json_int_t)score->apply,
                                        "predicted_at", (json_int_t)score->made, "exact",
                                        (json_int_t)score->exact, "alike", (json_int_t)score->alike,
                                        "missed", (json_int_t)score->misses.count, "unforeseeable",
                                        (json_int_t)score->unforeseeable));
    return json_pack("{sI sI so}", "agreed", (json_int_t)board->agreed, "missed",
                     (json_int_t)board->missed, "scores", scores);
}

static bool build(Page *page, Desk *desk, Error *error)
{
    Session *session = desk->session;
    if (!session->live)
        return fail(error, "only a live pool can be scored; give --pool or --url");
    // The console scores all the time.
    if (query_option(&page->query, "--wait") && page->query.medium != MEDIUM_CONSOLE &&
        !live_await_score(session, desk->progress, error))
        return false;
    const Scoreboard *board = &session->live->scoreboard;
    if (page->query.medium == MEDIUM_JSON)
        page->document = summary_json(board);
    add_summary(page, board);
    Part *part = page_table(page, &miss_rows);
    part->key = "misses";
    for (size_t i = board->scores.count; i--;)
        add_misses(page, &part->table, &board->scores.at[i]);
    return true;
}

const View score_view = {"score", .build = build, .modest = true};
