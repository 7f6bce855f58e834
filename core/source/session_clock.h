// What a session's parts, its edits, its guards and its clock, ask of each other.
#pragma once

#include "core/source/session.h"

// Adds an event to the recent ones, the last sample and the cycle under way.
void session_note(Session *session, const Event *event);
// Begins a new sample.
void session_sample(Session *session);
// Brings what derives from the pool up to date.
void session_pool_changed(Session *session);
void session_forget_plans(Session *session);
