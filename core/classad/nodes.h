// Builds expression trees from the bottom up, on a stack of operands. Private to core/classad.
#pragma once

#include "core/classad/syntax.h"

typedef struct {
    Value value;
    Label label; // of a member of an ad
    Operator op; // that comes before it
} Operand;

typedef struct {
    Arena *arena;
    Map *known; // the nodes that the arena has, so that each is made once; may be NULL
    Vec(Operand) stack;
} Nodes;

// Replaces the operands from `first` on with one node. False if the tree has grown too high.
bool nodes_reduce(Nodes *nodes, size_t first, ExprKind kind, Label label);
// The operand as a node, even if it is a literal.
const Expr *nodes_wrap(Nodes *nodes, Value operand);
