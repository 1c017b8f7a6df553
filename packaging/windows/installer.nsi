; For the current user only, so that it needs no administrator.
Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
AllowSkipFiles off
Name Overlapse
BrandingText "Overlapse ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Overlapse"

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Overlapse"
!define CLASSES "Software\Classes"
!define WINDOW "$INSTDIR\bin\overlapse-gui.exe"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation

!include MUI2.nsh
!define MUI_ICON "..\..\resources\icons\overlapse.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP installer.bmp
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!insertmacro MUI_PAGE_LICENSE "${STAGE}\share\doc\overlapse\LICENSE.GPL-3.0"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows lets nobody replace or remove a program that runs, which would leave a mix of two releases.
!macro RequireClosed program
  ${Do}
    ${IfNot} ${FileExists} "$INSTDIR\bin\${program}.exe"
      ${Break}
    ${EndIf}
    ClearErrors
    FileOpen $0 "$INSTDIR\bin\${program}.exe" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Overlapse is running. Close it, and try again." /SD IDCANCEL IDRETRY +2
    Abort "Nothing was changed, since Overlapse is running."
  ${Loop}
!macroend

!macro RequireAllClosed
  !insertmacro RequireClosed overlapse-gui
  !insertmacro RequireClosed overlapse
!macroend

!macro TellExplorer
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro RequireAllClosed
  ; An earlier release can have presets that this one does not.
  IfFileExists "$INSTDIR\uninstall.exe" 0 +3
  IfFileExists "${WINDOW}" 0 +2
  ExecWait '"$INSTDIR\uninstall.exe" /S _?=$INSTDIR'

  SetOutPath "$INSTDIR"
  File /r "${STAGE}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  SetOutPath "$DOCUMENTS"
  CreateShortcut "$SMPROGRAMS\Overlapse.lnk" "${WINDOW}"
  CreateShortcut "$SMPROGRAMS\Overlapse command prompt.lnk" "$SYSDIR\cmd.exe" '/k set "PATH=$INSTDIR\bin;%PATH%"'

  WriteRegStr HKCU "${CLASSES}\.ovl" "" Overlapse.Capture
  WriteRegStr HKCU "${CLASSES}\Overlapse.Capture" "" "Overlapse capture"
  WriteRegStr HKCU "${CLASSES}\Overlapse.Capture\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "${CLASSES}\Overlapse.Capture\shell\open\command" "" '"${WINDOW}" "%1"'
  !insertmacro TellExplorer

  WriteRegStr HKCU "${ENTRY}" DisplayName Overlapse
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" DisplayIcon "${WINDOW}"
  WriteRegStr HKCU "${ENTRY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  SectionGetSize 0 $0
  WriteRegDWORD HKCU "${ENTRY}" EstimatedSize $0
  WriteRegDWORD HKCU "${ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro RequireAllClosed
  !include "${STAGE}\..\removal.nsh"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Overlapse.lnk"
  Delete "$SMPROGRAMS\Overlapse command prompt.lnk"
  ReadRegStr $0 HKCU "${CLASSES}\.ovl" ""
  StrCmp $0 Overlapse.Capture 0 +2
  DeleteRegKey HKCU "${CLASSES}\.ovl"
  DeleteRegKey HKCU "${CLASSES}\Overlapse.Capture"
  DeleteRegKey HKCU "${ENTRY}"
  !insertmacro TellExplorer
SectionEnd
