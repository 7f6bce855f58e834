// One attribute over a cycle's offers, as they were when it began.
#pragma once

#include "core/sched/offer.h"

// An offer whose attributes come from the columns where they can, which spares its ad a visit.
typedef struct {
    Record record;
    const Offers *offers;
    Id offer;
} ColumnRecord;

// As much of a column as an expression can tell.
typedef struct {
    const Column *column;
    bool type_only;
} Aspect;

// Brings the engine's column up to date with these offers.
const Column *column_survey(const Offers *offers, Name name);
// Unevaluated. False if the offer lacks the attribute.
bool column_find(const Column *column, const Offers *offers, Id offer, Value *value);
// Offers with the same hash look the same, for the whole cycle.
uint64_t column_hash(Aspect aspect, const Offers *offers, Id offer);
ColumnRecord column_record(const Offers *offers, Id offer);

static inline const Stored *column_of_kin(const Column *column, const Offers *offers, Id offer)
{
    return &column->by_kin.at[offers->kin_of[offer]];
}

// For ORIGIN_AMOUNT.
static inline double column_amount(const Stored *stored, const Offers *offers, Id offer)
{
    return offers_slot(offers, offers->all.at[offer].slot)->amounts.of[stored->value.integer];
}

static inline bool column_is_by_holder(const Column *column)
{
    return !(column->origins & ~(1U << ORIGIN_NONE | 1U << ORIGIN_HOLDER));
}

static inline bool column_is_by_kin(const Column *column)
{
    return column->origins < 1U << ORIGIN_AMOUNT;
}

static inline bool column_is_everywhere(const Column *column)
{
    return !(column->origins & ~(1U << ORIGIN_STORED | 1U << ORIGIN_AMOUNT));
}
