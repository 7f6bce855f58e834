// The slots that a startd makes from its config.
#pragma once

#include "core/classad/ad.h"
#include "core/config/user_map.h"

typedef struct {
    const Config *config;
    const char *host;
    int64_t now; // when the startd starts
    // Gives what MACHINE_RESOURCE_INVENTORY_x would print. It is asked for the last word of that
    // command, so `/bin/cat gpus.inventory` needs no more than a reader of files. May be NULL.
    const FileSupplier *files;
} StartdSetup;

// Appends the ads that the startd would first advertise, which `store` owns.
bool slot_layout_ads(const StartdSetup *setup, Store *store, Ads *ads, Error *error);
