// One attribute over a cycle's offers, as they were when it began.
#pragma once

#include "core/sched/offer.h"

// An offer whose attributes come from the columns where they can, which spares its ad a visit.
typedef struct {
    Record record;
    const Offers *offers;
    Id offer;
} ColumnRecord;

// Brings the engine's column up to date with these offers.
const Column *column_survey(const Offers *offers, Name name);
// Unevaluated. False if the offer lacks the attribute.
bool column_find(const Column *column, const Offers *offers, Id offer, Value *value);
// Offers with the same hash have the same value, for the whole cycle.
uint64_t column_hash(const Column *column, const Offers *offers, Id offer);
ColumnRecord column_record(const Offers *offers, Id offer);

static inline bool column_is_by_kin(const Column *column)
{
    return column->origins < 1U << ORIGIN_AMOUNT;
}

static inline bool column_is_everywhere(const Column *column)
{
    return !(column->origins & ~(1U << ORIGIN_STORED | 1U << ORIGIN_AMOUNT));
}
