// What has to be done to a real pool to put staged edits in force.
#pragma once

#include "core/plan/edit_parts.h"
#include "core/source/session.h"
#include "core/source/tool.h"

// In the order that they are carried out: what has no effect yet, what can be taken back, drains.
typedef enum {
    OPERATION_FILE,     // the managed file `name`; its text
    OPERATION_MAP,      // the map file `name`; its text
    OPERATION_CHECK,    // this host's files give the daemon the knob `name`; its raw value
    OPERATION_SET,      // the daemon's persistent setting of `name`
    OPERATION_USERPRIO, // what `option` sets of the submitter `name`
    OPERATION_RECONFIG,
    OPERATION_KNOB,  // the running daemon has the knob `name`; its raw value
    OPERATION_DRAIN, // "graceful", "quick" or "fast"
    OPERATION_KIND_COUNT,
} OperationKind;

// Swapping `before` and `after` takes it back. NULL is no file, no value or no drain.
typedef struct {
    OperationKind kind;
    DaemonName who;
    const char *name, *before, *after;
    const char *option; // condor_userprio's
    const char *origin; // of a knob: the file that set it before; NULL for its default
} Operation;

// A zeroed one is empty and ready.
typedef struct {
    Vec(Operation) list;
    Strings restarts; // the machines whose new slots wait for a restart
    Arena strings;
} Operations;

// Copies the strings.
void operations_add(Operations *operations, Operation operation);
// Lists how the edited pool differs from the present one: a KNOB for each daemon that it changes
// on, a MAP for each daemon that reads it, and the USERPRIOs, RECONFIGs and DRAINs.
bool operations_from_edits(const Session *session, Operations *operations, Error *error);
// Fills `restarts` alone.
void operations_list_restarts(const Session *session, Operations *operations);
// By kind, and otherwise as they were.
void operations_sort(Operations *operations);
void operations_free(Operations *operations);

// The negotiator's name is "" if the source does not tell it.
DaemonName daemon_of_host(const Session *session, Host host);
Operation operation_reversed(Operation operation);
// For a SET, a USERPRIO, a RECONFIG or a DRAIN. `pool` is --pool's host, or NULL.
ToolCommand operation_command(const Operation *operation, const char *pool, Arena *arena);
// The kind of edit that a USERPRIO's option stands for.
EditKind operation_userprio_kind(const Operation *operation);
ToolCommand restart_command(const char *pool, const char *machine);
