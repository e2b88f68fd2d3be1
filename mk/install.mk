# make lib        build/lib/libgestus.so and .a, which show only the names in bml/gestus.h
# make install    into PREFIX (/usr/local), under DESTDIR if that is set; make uninstall takes it out again
# make deb        build/gestus_VERSION_ARCHITECTURE.deb
.PHONY: lib install uninstall deb test-install lint-deploy

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
SYSCONFDIR ?= $(if $(filter /usr,$(PREFIX)),,$(PREFIX))/etc
UNITDIR ?= $(PREFIX)/lib/systemd/system
OBJCOPY ?= objcopy
LDFLAGS ?= -Wl,-z,relro,-z,now

VERSION := $(shell sed -n 's/.*define GESTUS_VERSION "\(.*\)"/\1/p' server/system/system.h)
SONAME = libgestus.so.0

all: lib
lib: build/lib/libgestus.so build/lib/libgestus.a build/lib/gestus.h

# ---- The library. The engine's own names have no prefix, so a host must never see them. ----

# The program links the same objects. Any that were compiled without these flags must be compiled again.
PIC_OBJECTS = $(ENGINE:%.c=build/obj/%.o)
$(PIC_OBJECTS): C_OPTIONS += -fPIC -fno-semantic-interposition
$(PIC_OBJECTS): mk/install.mk

build/lib/libgestus.so: $(PIC_OBJECTS) deploy/libgestus.map
	@mkdir -p $(@D)
	@echo "  LD  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),--version-script=deploy/libgestus.map,-z,defs \
	    $(PIC_OBJECTS) $(ENGINE_LIBS) -o $@
	@ln -sf libgestus.so $(@D)/$(SONAME)

build/lib/libgestus.a: $(PIC_OBJECTS)
	@mkdir -p $(@D)
	@$(LD) -r $^ -o build/obj/gestus.o
	@$(OBJCOPY) --wildcard --keep-global-symbol='gestus_*' build/obj/gestus.o
	@rm -f $@ && $(AR) qcs $@ build/obj/gestus.o

build/lib/gestus.h: bml/gestus.h
	@install -D -m 644 $< $@

build/tidy/deploy/embed.ok build/tidy/tests/install/comma_host.ok: C_OPTIONS += -Ibml

# ---- Installing. The program finds its viewer and its helper programs beside itself, so bin/gestus is a link. ----

ROOT = $(DESTDIR)$(PREFIX)
SHARE = $(ROOT)/share/gestus
MANUAL = $(ROOT)/share/doc/gestus
LIBRARIES = $(DESTDIR)$(LIBDIR)
SETTINGS = $(DESTDIR)$(SYSCONFDIR)/gestus

# copy_tree FROM TO: with modes that do not depend on anyone's umask.
copy_tree = rm -rf "$(2)" && install -d "$(2)" && cp -RL $(1)/. "$(2)" && chmod -R u=rwX,go=rX "$(2)"
# write_file TO: from stdin.
write_file = install -D -m 644 /dev/stdin "$(1)"
refresh_loader = if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ] && [ -w /etc/ld.so.cache ]; then PATH="$$PATH:/sbin" ldconfig; fi

install: all
	@case "$(PREFIX)" in /*) ;; *) echo "PREFIX must be an absolute path, and is \"$(PREFIX)\"." >&2; exit 1;; esac
	@install -d "$(ROOT)/bin" "$(ROOT)/lib/gestus" "$(ROOT)/include" "$(ROOT)/share/man/man1" "$(LIBRARIES)" "$(SETTINGS)"
	@install -m 755 build/gestus build/gestus-espeak build/gestus-piper build/gestus-sound build/gestus-draco "$(ROOT)/lib/gestus"
	@install -m 644 build/libonnxruntime.so.1 "$(ROOT)/lib/gestus"
	@ln -sfn ../lib/gestus/gestus "$(ROOT)/bin/gestus"
	@ln -sfn ../../share/gestus/web "$(ROOT)/lib/gestus/web"
	@$(call copy_tree,build/web,$(SHARE)/web)
	@$(call copy_tree,schemas,$(SHARE)/schemas)
	@$(call copy_tree,config,$(SHARE)/config)
	@install -m 644 deploy/embed.c $(wildcard deploy/*.cfg) "$(SHARE)"
	@$(call copy_tree,docs,$(MANUAL)/docs)
	@install -m 644 README.md build/onnxruntime-licences.txt "$(MANUAL)"
	@ln -sfn ../../gestus/config "$(MANUAL)/config" && ln -sfn ../../gestus/schemas "$(MANUAL)/schemas"
	@page=$$(deploy/man-page build/gestus "$(PREFIX)/share" "$(SYSCONFDIR)") && \
	    printf '%s\n' "$$page" | $(call write_file,$(ROOT)/share/man/man1/gestus.1)
	@install -m 644 bml/gestus.h "$(ROOT)/include"
	@install -m 644 build/lib/libgestus.a "$(LIBRARIES)"
	@install -m 644 build/lib/libgestus.so "$(LIBRARIES)/libgestus.so.$(VERSION)"
	@ln -sf libgestus.so.$(VERSION) "$(LIBRARIES)/$(SONAME)" && ln -sf $(SONAME) "$(LIBRARIES)/libgestus.so"
	@sed -e 's|@VERSION@|$(VERSION)|' -e 's|@ENGINE_LIBS@|$(ENGINE_LIBS)|' \
	    -e "s|@INCLUDEDIR@|$$(realpath -ms --relative-to="$(LIBDIR)/pkgconfig" "$(PREFIX)/include")|" \
	    deploy/gestus.pc.in | $(call write_file,$(LIBRARIES)/pkgconfig/gestus.pc)
	@sed -e 's|@BINDIR@|$(PREFIX)/bin|' -e 's|@SYSCONFDIR@|$(SYSCONFDIR)|' \
	    deploy/gestus.service.in | $(call write_file,$(DESTDIR)$(UNITDIR)/gestus.service)
	@[ -e "$(SETTINGS)/config.json" ] || install -m 644 deploy/config.json "$(SETTINGS)"
	@$(refresh_loader)
	@echo "Installed $(ROOT)/bin/gestus"

# Settings that were changed stay.
uninstall:
	@rm -rf "$(ROOT)/lib/gestus" "$(SHARE)" "$(MANUAL)"
	@rm -f "$(ROOT)/bin/gestus" "$(ROOT)/include/gestus.h" "$(ROOT)/share/man/man1/gestus.1" \
	    "$(LIBRARIES)"/libgestus.* "$(LIBRARIES)/pkgconfig/gestus.pc" "$(DESTDIR)$(UNITDIR)/gestus.service"
	@! cmp -s deploy/config.json "$(SETTINGS)/config.json" || rm "$(SETTINGS)/config.json"
	@[ ! -d "$(SETTINGS)" ] || rmdir --ignore-fail-on-non-empty "$(SETTINGS)"
	@$(refresh_loader)

deb: all build/setup/deb
	@rm -rf build/deb build/*.deb
	@umask 022 && $(MAKE) install DESTDIR=build/deb/debian/gestus PREFIX=/usr SYSCONFDIR=/etc UNITDIR=/lib/systemd/system \
	    LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) > /dev/null
	@deploy/build-deb build/deb $(VERSION) build

# ---- Checks ----

build/setup/deb: build/setup/build

SUITES += test-install
test-install: all build/setup/test
	GESTUS=build/gestus node --test --test-reporter=spec $(call sources,tests/install,*.test.js)

LINTERS += lint-deploy
lint-deploy: build/tidy/deploy/embed.ok
	@clang-format --dry-run --Werror deploy/embed.c
	shellcheck deploy/man-page deploy/build-deb deploy/debian/p*
