// The schedd's half: takes in a cluster, transforms and checks each proc, and queues or refuses it.
#pragma once

#include "core/submit/description.h"

// Appends an ad for each proc. False if the schedd refuses any of them.
bool intake_commit(SubmitRun *run, const Cluster *cluster, int cluster_id, Ads *jobs, Error *error);
