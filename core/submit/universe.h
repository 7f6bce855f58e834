// The values of a job's JobUniverse.
#pragma once

typedef enum {
    UNIVERSE_VANILLA = 5,
    UNIVERSE_SCHEDULER = 7,
    UNIVERSE_GRID = 9,
    UNIVERSE_JAVA = 10,
    UNIVERSE_PARALLEL = 11,
    UNIVERSE_LOCAL = 12,
} Universe;
