include(GNUInstallDirs)

install(TARGETS pricefeed)
install(FILES docs/pricefeed.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES README.md CHANGELOG.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright)
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}" FILES_MATCHING PATTERN "*.md" PATTERN "*.py" PATTERN "*.png")
install(FILES config/pricefeed.toml config/shop.toml.example DESTINATION "${CMAKE_INSTALL_DATADIR}/pricefeed")
install(DIRECTORY config/presets DESTINATION "${CMAKE_INSTALL_DATADIR}/pricefeed")
install(FILES systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME pricefeed.conf)

# These two name the prefix, which `cmake --install --prefix` may choose as late as now.
function(install_with_prefix source folder name)
  install(CODE "
    file(READ \"${PROJECT_SOURCE_DIR}/${source}\" text)
    string(REPLACE \"/usr/bin/pricefeed\" \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}/pricefeed\" text \"\${text}\")
    string(REPLACE \"/usr/share/\" \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DATADIR}/\" text \"\${text}\")
    file(WRITE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/${name}\" \"\${text}\")")
endfunction()
install_with_prefix(systemd/pricefeed.service lib/systemd/system pricefeed.service)
install_with_prefix(systemd/tmpfiles.conf lib/tmpfiles.d pricefeed.conf)
