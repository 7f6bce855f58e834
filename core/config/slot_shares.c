#include "core/config/slot_shares.h"

#include <math.h>
#include <strings.h>

#include "core/config/scalar.h"
#include "core/config/slot_policy.h"

enum { SLOT_LIMIT = 10000, SLOT_TYPE_LIMIT = 1000 };

static const double MINIMAL_FRACTION = 1.0 / 128;

typedef struct {
    const Config *config;
    const Stock *stocks;
    size_t stock_count;
    Arena *arena;
    Division *slots;
    Error *error;
} Divider;

// As written: "auto", "25%", "1/4", "2" or "4GB".
typedef struct {
    enum { PORTION_UNSET, PORTION_AUTOMATIC, PORTION_FRACTION, PORTION_ABSOLUTE } kind;
    double number;
    int scale; // 1 for K, 2 for M and so on
    bool is_minimal;
} Portion;

static bool read_portion(const char *text, Portion *portion, Error *error)
{
    static const char units[] = "kKmMgGtTpP";
    char *end;
    const char *slash = strchr(text, '/');
    *portion = (Portion){.kind = PORTION_FRACTION, .number = strtod(text, &end)};
    if (strcasecmp(text, "auto") == 0 || strcasecmp(text, "automatic") == 0) {
        portion->kind = PORTION_AUTOMATIC;
    } else if (strcasecmp(text, "min") == 0 || strcasecmp(text, "minimal") == 0) {
        *portion = (Portion){PORTION_FRACTION, MINIMAL_FRACTION, .is_minimal = true};
    } else if (strchr(text, '%') || slash) {
        portion->number /= strchr(text, '%') ? 100 : strtod(slash + 1, NULL);
    } else {
        const char *unit = strchr(units, end[strspn(end, WHITE_SPACE)]);
        portion->kind = PORTION_ABSOLUTE;
        portion->scale = unit && *unit ? (int)(unit - units) / 2 + 1 : 0;
    }
    return (*text && isfinite(portion->number) && portion->number >= 0) ||
           fail(error, "'%s' is not an amount, a fraction, a percentage or auto", text);
}

static void apply_portion(const Divider *divider, size_t stock, Portion portion, double minimum,
                          Share *share)
{
    double amount = portion.number;
    bool is_size = stock == STOCK_MEMORY || stock == STOCK_DISK || stock == STOCK_SWAP;
    if (portion.kind == PORTION_FRACTION)
        amount *= divider->stocks[stock].amount;
    if (is_size)
        amount =
            trunc(amount) * pow(1024, fmax(portion.scale - (stock == STOCK_MEMORY ? 2 : 1), 0));
    share->is_automatic = portion.kind == PORTION_AUTOMATIC;
    share->amount = share->is_automatic ? 0 : fmax(amount, minimum);
}

// A standard resource may be named by any start of its name. SIZE_MAX if there is no such stock.
static size_t find_stock(const Divider *divider, const char *name)
{
    static const struct {
        const char *name;
        size_t stock;
    } standard[] = {{"cpus", STOCK_CPUS}, {"ram", STOCK_MEMORY},         {"memory", STOCK_MEMORY},
                    {"swap", STOCK_SWAP}, {"virtualmemory", STOCK_SWAP}, {"disk", STOCK_DISK}};
    for (size_t i = FIRST_CUSTOM_STOCK; i < divider->stock_count; i++)
        if (strcasecmp(name, divider->stocks[i].name) == 0)
            return i;
    for (size_t i = 0; i < COUNT_OF(standard); i++)
        if (string_has_prefix_nocase(standard[i].name, name))
            return standard[i].stock;
    return SIZE_MAX;
}

// Reads "RESOURCE = PORTION" or "RESOURCE = PORTION : CONSTRAINT".
static bool read_named_item(const Divider *divider, const char *name, char *value, SlotShares *slot,
                            Portion *portions)
{
    if (!*name || !*value)
        return fail(divider->error,
                    "write RESOURCE=AMOUNT, with no spaces unless there are commas");
    const char *constraint = string_cut(value, ':');
    size_t stock = find_stock(divider, name);
    Portion portion;
    if (!read_portion(string_trim(value), &portion, divider->error))
        return false;
    if (stock == SIZE_MAX)
        return portion.kind != PORTION_ABSOLUTE || portion.number == 0 ||
               fail(divider->error, "the machine has no resource '%s'", name);
    portions[stock] = portion;
    if (!constraint || !constraint[strspn(constraint, WHITE_SPACE)])
        return true;
    slot->shares[stock].constraint = expr_parse(store_lasting(), constraint, divider->error);
    return slot->shares[stock].constraint != NULL;
}

// Reads the portion of every resource that the type does not name.
static bool read_default_item(const char *item, Portion *portion, Error *error)
{
    return read_portion(item, portion, error) &&
           (portion->number <= (portion->kind == PORTION_FRACTION) ||
            fail(error, "'%s' must name a resource, or be a fraction no greater than 1", item));
}

static double least_amount(const SlotShares *slot, size_t stock, bool is_named)
{
    if (stock == STOCK_DISK)
        return is_named ? 1024 : 0;
    if (stock == STOCK_MEMORY)
        return is_named || !slot->has_fractional_cpus;
    return stock == STOCK_CPUS && !slot->has_fractional_cpus;
}

static bool read_type(const Divider *divider, const char *text, SlotShares *slot)
{
    Portion *portions = arena_new(divider->arena, Portion, divider->stock_count);
    Portion others = {.kind = PORTION_AUTOMATIC};
    const char *separators = strchr(text, ',') ? "," : WHITE_SPACE;
    Strings items = {0};
    bool ok = true;
    string_split_trimmed(divider->arena, text, strchr(text, '\n') ? "\n" : separators, &items);
    for (size_t i = 0; ok && i < items.count; i++) {
        char *item = arena_string(divider->arena, items.at[i]), *value = string_cut(item, '=');
        ok = value ? read_named_item(divider, string_trim(item), value, slot, portions)
                   : read_default_item(item, &others, divider->error);
        slot->has_fractional_cpus |= others.is_minimal;
    }
    vec_free(&items);
    for (size_t stock = 0; stock < divider->stock_count; stock++) {
        bool is_named = portions[stock].kind != PORTION_UNSET;
        apply_portion(divider, stock, is_named ? portions[stock] : others,
                      least_amount(slot, stock, is_named), &slot->shares[stock]);
    }
    return ok;
}

// Blames the line that describes the type, or else the one that counts its slots.
static bool blame_type(const Divider *divider, int type)
{
    const char *knob = arena_format(divider->arena, "SLOT_TYPE_%d", type);
    if (!config_find(divider->config, DAEMON_STARTD, knob))
        knob = type ? arena_format(divider->arena, "NUM_SLOTS_TYPE_%d", type) : "NUM_SLOTS";
    return config_blame(divider->config, DAEMON_STARTD, knob, divider->error);
}

static bool add_slots(const Divider *divider, int type, double count)
{
    const char *knob = arena_format(divider->arena, "SLOT_TYPE_%d", type), *text;
    SlotShares slot = {.type = type,
                       .is_backfill = slot_type_flag(divider->config, type, "BACKFILL", false),
                       .shares = arena_new(divider->arena, Share, divider->stock_count)};
    if (!config_string(divider->config, DAEMON_STARTD, knob, divider->arena, &text, divider->error))
        return false;
    if (count + (double)divider->slots->count > SLOT_LIMIT) {
        error_set(divider->error, "a machine may have at most %d slots", SLOT_LIMIT);
        return blame_type(divider, type);
    }
    if (!read_type(divider, text && type ? text : "", &slot))
        return blame_type(divider, type);
    for (int i = 0; i < (int)count; i++) {
        slot.shares = arena_copy(divider->arena, slot.shares, divider->stock_count, sizeof(Share));
        vec_push(divider->slots, slot);
    }
    return true;
}

static bool add_all_slots(const Divider *divider)
{
    const Config *config = divider->config;
    double last_type = 0;
    if (!config_number(config, DAEMON_STARTD, "MAX_SLOT_TYPES", &last_type, divider->error))
        return false;
    for (int type = 1; type <= fmin(last_type, SLOT_TYPE_LIMIT); type++) {
        const char *knob = arena_format(divider->arena, "NUM_SLOTS_TYPE_%d", type);
        double count = 0;
        if (!config_number(config, DAEMON_STARTD, knob, &count, divider->error) ||
            (count > 0 && !add_slots(divider, type, count)))
            return false;
    }
    if (divider->slots->count)
        return true;
    double count = slot_type_is_partitionable(config, 0) ? 1 : divider->stocks[STOCK_CPUS].amount;
    return config_number(config, DAEMON_STARTD, "NUM_SLOTS", &count, divider->error) &&
           add_slots(divider, 0, fmax(count, 0));
}

static bool run_short(const Divider *divider, const SlotShares *slot, size_t stock)
{
    error_set(divider->error, "the machine runs out of %s at slot %td", divider->stocks[stock].name,
              slot - divider->slots->at + 1);
    return blame_type(divider, slot->type);
}

// What is left of a stock after a slot has taken its stated share. HTCondor counts whole cores.
static double left_after(double left, const SlotShares *slot, size_t stock)
{
    double amount = slot->shares[stock].amount;
    if (stock != STOCK_CPUS)
        return left - amount;
    return slot->has_fractional_cpus && amount < 0.5 ? left : trunc(left - amount);
}

// Ordinary slots divide the whole of a stock, and backfill slots divide the whole of it again.
static bool divide_stock(const Divider *divider, size_t stock, bool backfill)
{
    double left = divider->stocks[stock].amount, takers = 0;
    vec_each(slot, divider->slots) {
        if (slot->is_backfill != backfill)
            continue;
        takers += slot->shares[stock].is_automatic;
        left = left_after(left, slot, stock);
        if (left < -1e-6 && stock != STOCK_SWAP)
            return run_short(divider, slot, stock);
    }
    bool hand_out = left >= 1;
    vec_each(slot, divider->slots) {
        Share *share = &slot->shares[stock];
        if (slot->is_backfill != backfill || !share->is_automatic)
            continue;
        if (stock >= FIRST_CUSTOM_STOCK) {
            share->amount = hand_out ? ceil(left / takers--) : 0;
            left -= share->amount;
            continue;
        }
        share->amount = stock == STOCK_CPUS ? left / takers : floor(left / takers);
        bool may_be_small = stock == STOCK_CPUS && slot->has_fractional_cpus && left > 0;
        if (share->amount < 1 && !may_be_small && stock != STOCK_SWAP)
            return run_short(divider, slot, stock);
    }
    return true;
}

typedef struct {
    Record record;
    const Device *device;
} DeviceRecord;

static bool find_device_property(const Record *record, Name name, Arena *scratch, Value *value)
{
    (void)scratch;
    const Device *device = ((const DeviceRecord *)record)->device;
    const Property *property = property_find(&device->properties, name_text(name));
    if (property)
        *value = property->value;
    return property != NULL;
}

// A constraint is a device's position, its id, or a condition on its properties.
static bool device_qualifies(const Stock *stock, size_t index, const Expr *constraint)
{
    if (!constraint)
        return true;
    const Device *device = &stock->devices.at[index];
    Value literal = expr_as_value(constraint);
    if ((literal.type == VALUE_INTEGER && literal.integer == (int64_t)index) ||
        (literal.type == VALUE_STRING && strcasecmp(literal.string, device->id) == 0))
        return true;
    Eval eval = {0};
    DeviceRecord record = {{find_device_property}, device};
    bool qualifies =
        device->is_described && value_is_true(eval_expr(&eval, constraint, &record.record, NULL));
    eval_free(&eval);
    return qualifies;
}

// Ordinary slots take devices from the front, and backfill slots from the back.
static bool assign_devices(const Divider *divider, size_t index, bool backfill)
{
    const Stock *stock = &divider->stocks[index];
    size_t count = stock->devices.count;
    bool *taken = arena_new(divider->arena, bool, count);
    vec_each(slot, divider->slots) {
        Share *share = &slot->shares[index];
        if (slot->is_backfill != backfill || !count)
            continue;
        size_t wanted = (size_t)share->amount;
        share->devices = arena_new(divider->arena, const Device *, wanted);
        for (size_t step = 0; step < count && share->device_count < wanted; step++) {
            size_t i = backfill ? count - 1 - step : step;
            if (!taken[i] && device_qualifies(stock, i, share->constraint)) {
                taken[i] = true;
                share->devices[share->device_count++] = &stock->devices.at[i];
            }
        }
        if (share->device_count < wanted)
            return run_short(divider, slot, index);
    }
    return true;
}

bool machine_divide(const Config *config, Inventory *inventory, Division *slots, Error *error)
{
    Divider divider = {
        config, inventory->stocks.at, inventory->stocks.count, &inventory->arena, slots, error};
    bool ok = add_all_slots(&divider);
    for (size_t stock = 0; stock < divider.stock_count; stock++)
        for (int backfill = 0; backfill <= 1; backfill++)
            ok = ok && divide_stock(&divider, stock, backfill) &&
                 assign_devices(&divider, stock, backfill);
    return ok;
}
