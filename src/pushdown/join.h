/*
 * join.h
 *	  ZoneJoinFilter: a hash join's keys, sent to the scans on its probe side.
 */
#ifndef ZM_JOIN_H
#define ZM_JOIN_H

#include "compat/compat.h"

extern void zm_join_add_filters(HashJoinState *join, bool cross_caches,
								int *last_label);

/* Does this kind of join drop each probe row that has no match? */
static inline bool
zm_join_drops_unmatched(JoinType type)
{
	return type == JOIN_INNER || type == JOIN_SEMI || type == JOIN_RIGHT ||
		   zm_is_right_semi_or_anti_join(type);
}

#endif
