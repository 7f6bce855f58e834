// Writes what was read of a pool as a snapshot that opens anywhere.
#pragma once

#include "core/source/session.h"
#include "core/source/survey.h"

typedef struct {
    size_t slots, jobs, configs;
    bool lacks_history; // all or part of it could not be read
    Strings left_out;   // the names of attributes; the caller frees the list
} CaptureReport;

// Writes the pool as it was read, without what is staged, to a new folder. With `anonymize`, it
// fails if the renamed pool would get another plan, other than in its choices among equals.
bool capture_write(Session *session, const char *folder, bool anonymize, Progress *progress,
                   CaptureReport *report, Error *error);
// Adds to the survey what the folder's manifest, if it has one, says is missing.
bool capture_read_manifest(const char *folder, Survey *survey, Error *error);
