# Out of tree: make -f /path/to/zonemap/Makefile
top := $(dir $(firstword $(MAKEFILE_LIST)))

# PGXS sets this only if the server itself was built out of tree.
ifneq ($(top),./)
VPATH = $(top)
endif

EXTENSION = zonemap
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(top)zonemap.control)
DATA = zonemap--$(EXTVERSION).sql
PGFILEDESC = "zonemap - tables that skip extents by their min and max"

MODULE_big = zonemap
OBJS := $(patsubst $(top)%.c,%.o,$(sort $(wildcard $(top)src/*.c $(top)src/*/*.c)))
PG_CPPFLAGS = -I$(top)src

names = $(sort $(basename $(notdir $(wildcard $(top)$(1)))))
REGRESS := setup $(filter-out setup,$(call names,sql/*.sql))
REGRESS_OPTS = --encoding=UTF8
ISOLATION := $(call names,test/isolation/specs/*.spec)
ISOLATION_OPTS = --inputdir=$(top)test/isolation --load-extension=zonemap
PROVE_TESTS = $(top)test/t/*.pl
override PROVE_FLAGS += -I $(top)test/t/lib

# These install what they need, PGXS included, so they must work without it.
STANDALONE = demo test test-core bench lint dist

ifneq ($(filter-out $(STANDALONE),$(or $(MAKECMDGOALS),all)),)
PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

$(OBJS) $(OBJS:.o=.bc): $(wildcard $(top)src/*.h $(top)src/*/*.h) | folders

# PostgreSQL 15 exports all of our symbols, and each connection would look them up as it loads us.
ifeq ($(PORTNAME),linux)
SHLIB_LINK += -Wl,-Bsymbolic
endif

# The loops over a page's rows are short and hot.
HOT = scan/page key/batch key/key key/summary_keys filter/select filter/sieve pushdown/groups pushdown/totals
$(HOT:%=src/%.o): CFLAGS += $(CFLAGS_UNROLL_LOOPS)
endif

.PHONY: folders $(STANDALONE)

folders:
	@mkdir -p $(sort $(dir $(OBJS)))

demo:
	@$(top)test/demo

test:
	@$(top)test/run

test-core:
	@$(top)test/run core

bench:
	@$(top)test/bench/all

lint:
	@$(top)test/lint

dist:
	git -C $(top) archive --prefix=zonemap-$(EXTVERSION)/ -o $(CURDIR)/zonemap-$(EXTVERSION).tar.gz HEAD
