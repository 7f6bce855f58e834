// Commands that write the pool, or what is staged, to files.
#include "core/source/capture.h"
#include "core/source/export.h"
#include "core/source/live.h"
#include "tui/handlers.h"
#include "views/format.h"

bool run_capture(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    const char *folder = query_argument(query, 0);
    const Session *session = desk->session;
    Arena *arena = &reply->arena;
    CaptureReport report;
    if (!capture_write(desk->session, folder, query_option(query, "--anonymize"), desk->progress,
                       &report, error))
        return false;
    if (session->staged.list.count || session->applied.count || session->pool->cycles_run)
        vec_push(&reply->notes,
                 "the capture is of the pool as it was read, with nothing simulated");
    if (report.lacks_history)
        vec_push(&reply->notes,
                 "finished jobs are missing from the capture; capture.json says why");
    line_format(&reply->summary, ROLE_TEXT, "Wrote %s, %s and %s to %s, leaving out %s.",
                format_count(arena, report.slots, "slot"), format_count(arena, report.jobs, "job"),
                format_count(arena, report.configs, "config"), folder,
                format_count(arena, report.left_out.count, "attribute"));
    reply->json = json_pack("{so sI sI sI so}", "folder", json_text(folder), "slots",
                            (json_int_t)report.slots, "jobs", (json_int_t)report.jobs, "configs",
                            (json_int_t)report.configs, "left_out", json_texts(&report.left_out));
    vec_free(&report.left_out);
    return true;
}

bool run_export(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    const char *folder = query_argument(query, 0);
    Strings files = {0};
    // Edits that no longer fit the pool fail here.
    bool ok = live_plan(desk->session, PLAN_DEFAULT_CYCLES, desk->progress, error) &&
              export_write(desk->session, folder, &reply->arena, &files, error);
    if (ok) {
        line_format(&reply->summary, ROLE_TEXT, "Wrote %s to %s.",
                    format_count(&reply->arena, files.count, "file"), folder);
        reply->json =
            json_pack("{so so}", "folder", json_text(folder), "files", json_texts(&files));
    }
    vec_free(&files);
    return ok;
}
