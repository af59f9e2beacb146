# make play [EXAMPLE=stealth|house|garrison|cave|rts|ruins|lab] opens the LÖVE examples.
# make test-examples plays them by script on a virtual screen, and leaves the frames that it checked in build/examples.
# make screenshots shrinks the best of those frames into docs/images.
DEVELOPER_PACKAGES += pngquant
EXAMPLE ?=
SCREENSHOTS := menu stealth house garrison cave rts ruins funnel
LOVE_PATHS = LUA_PATH='$(CURDIR)/lua/?.lua;$(CURDIR)/?.lua;;' LUA_CPATH='$(CURDIR)/build/luajit/?.so;;'

.PHONY: need-love play test-examples screenshots
need-love: $(AFTER_SETUP)
	@$(call need_program,love,love)
	@$(MAKE) --no-print-directory LUA=luajit VARIANT= all

play: need-love
	$(LOVE_PATHS) love examples/love $(EXAMPLE)

# The examples know nothing of the script: it joins a copy of them, and takes over LÖVE's main loop.
test-examples: need-love
	@$(call need_program,xvfb-run,xvfb)
	@rm -rf build/examples && mkdir -p build/examples && cp -R examples/love build/examples/game && cp -R examples/mods build/examples
	@echo 'require "spec.examples.run"' >>build/examples/game/conf.lua
	@$(LOVE_PATHS) XDG_DATA_HOME='$(CURDIR)/build/examples' \
	  timeout 300 xvfb-run -a -s '-screen 0 1280x720x24' love build/examples/game $(EXAMPLE)

screenshots: test-examples
	@$(call need_program,pngquant,pngquant)
	@for name in $(SCREENSHOTS); do \
	  pngquant --force --strip --speed 1 --floyd=0.4 --output docs/images/$$name.png build/examples/$$name.png || exit; \
	done
