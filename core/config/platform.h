// What a startd advertises of its host, whatever its slots are.
#pragma once

#include "core/config/slot_layout.h"

void platform_describe(const StartdSetup *setup, AdDraft *draft);
