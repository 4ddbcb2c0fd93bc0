/*
 * handler.h
 *	  The zonemap table access method.
 */
#ifndef ZM_HANDLER_H
#define ZM_HANDLER_H

#include "access/tableam.h"

extern TableAmRoutine zm_routine;

extern void zm_routine_init(void);

static inline bool
zm_is_zonemap_table(Relation rel)
{
	return rel->rd_tableam == &zm_routine;
}

#endif
