/*
 * tap.h
 *	  A node that is put under a Hash or a Sort to watch its input.
 */
#ifndef ZM_TAP_H
#define ZM_TAP_H

#include "nodes/extensible.h"

extern CustomScanState *zm_tap_insert(PlanState *parent,
									  const CustomScanMethods *methods);
extern bool zm_is_tap(const PlanState *node);
extern void zm_tap_begin(CustomScanState *node, EState *estate, int eflags);
extern void zm_tap_rescan(CustomScanState *node);
extern void zm_tap_end(CustomScanState *node);

#endif
