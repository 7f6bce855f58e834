// One loader for each kind of source. They return NULL on failure.
#pragma once

#include "core/source/source.h"
#include "core/source/survey.h"

// For a source that is not live; NULL if cancelled too. Of a snapshot it also gives the survey,
// which the caller frees either way.
Pool *source_read(const Source *source, Survey **survey, Progress *progress, Error *error);
Survey *snapshot_read(const char *folder, Error *error);

// `negotiator_config` is a file to read in place of the source's own, or NULL.
Pool *scenario_load(const char *folder, const char *negotiator_config, Progress *progress,
                    Error *error);

// Gives the policy each of the folder's files whose name ends in `suffix`.
bool load_site_files(Policy *policy, const char *folder, const char *suffix, Error *error);
// Reads the file that --config names, with the files that it names.
Config *load_given_config(const char *path, Error *error);
