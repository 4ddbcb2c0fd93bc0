/*
 * vacuum.h
 *	  The callback that vacuums.
 */
#ifndef ZM_VACUUM_H
#define ZM_VACUUM_H

#include "commands/vacuum.h"

extern void zm_vacuum(Relation rel, VacuumParams *params,
					  BufferAccessStrategy strategy);

#endif
