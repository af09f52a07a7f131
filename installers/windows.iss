; The Windows installer, for Inno Setup 6.3 or later. installers/build.py gives Version and Bundle.

[Setup]
AppId=PMMDesktop
AppName=PMM Desktop
AppVersion={#Version}
DefaultDirName={autopf}\PMM Desktop
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0.17763
OutputBaseFilename=pmm-desktop-{#Version}-windows-setup
UninstallDisplayIcon={app}\pmm-desktop.exe
SolidCompression=yes
WizardStyle=modern

[InstallDelete]
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Bundle}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\PMM Desktop"; Filename: "{app}\pmm-desktop.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\Directory\shell\PMMDesktop"; ValueType: string; ValueData: "Open with PMM Desktop"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Directory\shell\PMMDesktop"; ValueType: string; ValueName: "Icon"; ValueData: "{app}\pmm-desktop.exe"
Root: HKA; Subkey: "Software\Classes\Directory\shell\PMMDesktop\command"; ValueType: string; ValueData: """{app}\pmm-desktop.exe"" ""%1"""

[Run]
Filename: "{app}\pmm-desktop.exe"; Description: "Open PMM Desktop"; Flags: nowait postinstall skipifsilent
