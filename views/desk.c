#include "views/desk.h"

static void forget(Desk *desk)
{
    model_release(desk->present);
    model_release(desk->edited);
    desk->present = desk->edited = NULL;
    debugger_free(&desk->debugger);
    inquiry_free(desk->inquiry);
    desk->inquiry = NULL;
    forecast_free(desk->forecast);
    desk->forecast = NULL;
    sweep_free(&desk->sweep);
    desk->sweep_key = 0;
}

static void catch_up(Desk *desk)
{
    if (desk->version != desk->session->version)
        forget(desk);
    desk->version = desk->session->version;
}

const Pool *desk_edited_pool(const Desk *desk)
{
    return desk->session->edited ? desk->session->edited : desk->session->pool;
}

Model *desk_model(Desk *desk, bool edited)
{
    catch_up(desk);
    edited = edited && desk->session->edited;
    Model **model = edited ? &desk->edited : &desk->present;
    if (!*model)
        *model = model_create(edited ? desk->session->edited : desk->session->pool);
    return *model;
}

const Events *desk_trace(Desk *desk, int cycles, bool with_stops, Error *error)
{
    catch_up(desk);
    Debugger *debugger = &desk->debugger;
    bool ok = debugger->cycles == cycles ||
              debugger_record(debugger, desk->session, cycles, with_stops, desk->progress, error);
    return ok ? &debugger->trace : NULL;
}

const Inquiry *desk_inquiry(Desk *desk, int cycles, Error *error)
{
    catch_up(desk);
    if (!desk->inquiry || desk->inquiry_cycles != cycles) {
        const Session *session = desk->session;
        inquiry_free(desk->inquiry);
        desk->inquiry =
            inquiry_create(session->pool, &session->staged, cycles, desk->progress, error);
        desk->inquiry_cycles = cycles;
    }
    return desk->inquiry;
}

void desk_close(Desk *desk)
{
    forget(desk);
    vec_free(&desk->breakpoints);
    session_close(desk->session);
    desk->session = NULL;
}
