// What a machine's ads imply of its startd: that it is shutting down, has restarted, or is silent.
#include <math.h>

#include "core/pool/ad_fields.h"
#include "core/pool/load.h"
#include "core/pool/slot_state.h"

// By default a startd reports every 300 seconds, and the collector keeps an ad for 900.
enum { TWO_REPORTS_MISSED = 660, AD_LIFETIME = 900 };

// A startd that is shutting down says so only by Requirements that are false with no other cause.
// If it does so peacefully, its jobs have decades to retire.
static Shutdown read_shutdown(const Pool *pool, Eval *eval, Id machine)
{
    bool unexplained = false, peaceful = false;
    startd_each_slot(id, pool, machine) {
        const Slot *slot = &pool->slots.at[id];
        const Value *requirements = ad_find(slot->ad, NAME_Requirements);
        if (!requirements || !value_is_copy(*requirements, value_boolean(false)))
            return SHUTDOWN_NONE;
        unexplained |= !slot_is_unavailable(pool, slot) && !slot->waiting.user;
        peaceful |=
            field_integer(eval, slot->ad, NAME_RetirementTimeRemaining, 0) > INT32_MAX / 2 &&
            field_integer(eval, slot->ad, NAME_MaxJobRetirementTime, 0) < INT32_MAX / 2;
    }
    return peaceful ? SHUTDOWN_PEACEFUL : unexplained ? SHUTDOWN_GRACEFUL : SHUTDOWN_NONE;
}

static int64_t expiry_of_left_overs(const Pool *pool, Eval *eval, Id machine)
{
    double heard = 0;
    machine_each_slot(id, pool, machine)
        if (pool->slots.at[id].left_over)
            heard = fmax(heard, field_number(eval, pool->slots.at[id].ad, NAME_LastHeardFrom,
                                             (double)pool->now));
    return whole_number(heard) + AD_LIFETIME;
}

static void report_left_overs(Pool *pool)
{
    size_t count = 0;
    const char *first = NULL;
    vec_each(slot, &pool->slots)
        if (slot->left_over && !count++)
            first = pool->machines.at[slot->machine].name;
    if (count)
        pool_add_gap(pool,
                     "Slot ads that are left from before a startd restarted (%zu, first on %s) are "
                     "taken to expire after 15 minutes. Until then the negotiator matches them, "
                     "and no job starts there.",
                     count, first);
}

static void report_silent_machines(Pool *pool, Eval *eval)
{
    size_t count = 0;
    const char *first = NULL;
    for (Id machine = 0; machine < pool->machines.count; machine++) {
        const Ad *ad = pool->machines.at[machine].first_ad;
        if (field_integer(eval, ad, NAME_LastHeardFrom, pool->now) <
                pool->now - TWO_REPORTS_MISSED &&
            !field_flag(eval, ad, NAME_Offline) && !count++)
            first = pool->machines.at[machine].name;
    }
    if (count)
        pool_add_gap(pool,
                     "Machines that have not reported for over 10 minutes (%zu, such as %s) are "
                     "taken to be up.",
                     count, first);
}

void pool_read_machine_status(Pool *pool, Eval *eval)
{
    for (Id id = 0; id < pool->machines.count; id++) {
        pool->machines.at[id].shutdown = read_shutdown(pool, eval, id);
        pool->machines.at[id].left_over_until = expiry_of_left_overs(pool, eval, id);
    }
    report_left_overs(pool);
    report_silent_machines(pool, eval);
}
