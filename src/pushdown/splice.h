/*
 * splice.h
 *	  Adding join filters and top-N cutoffs to a plan as it starts.
 */
#ifndef ZM_SPLICE_H
#define ZM_SPLICE_H

extern void zm_splice_init(void);

#endif
