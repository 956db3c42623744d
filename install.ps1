<#
.SYNOPSIS
Puts the toolrail of a release's archive for Windows in your bin directory, after verifying it.

.PARAMETER Archive
The .zip file or the folder that holds it, as a path or a URL. In the copy of this script that comes
with a release, the default is that release.

.PARAMETER Sha256
The archive's checksum. By default it is read from the .sha256 file beside the archive.
#>
param(
    [string]$Archive = '',
    [string]$Sha256 = ''
)
$ErrorActionPreference = 'Stop'

function Save-File([string]$Source, [string]$File) {
    if ($Source -match '://') {
        Invoke-WebRequest -UseBasicParsing -Uri $Source -OutFile $File
    } else {
        Copy-Item -LiteralPath $Source -Destination $File
    }
}

if (-not $Archive) {
    throw 'Name a release with -Archive, or build toolrail with `cargo install`.'
}
if ($Archive -notlike '*.zip') {
    $Archive = $Archive.TrimEnd('/', '\') + '/toolrail-x86_64-pc-windows-gnu.zip'
}
$bin = if ($env:XDG_BIN_HOME) { $env:XDG_BIN_HOME } else { Join-Path $HOME '.local/bin' }
$scratch = New-Item -ItemType Directory (Join-Path ([IO.Path]::GetTempPath()) ([Guid]::NewGuid()))
try {
    Save-File $Archive "$scratch/toolrail.zip"
    if (-not $Sha256) {
        Save-File "$Archive.sha256" "$scratch/sum"
        $Sha256 = (-split (Get-Content -Raw -LiteralPath "$scratch/sum"))[0]
    }
    $actual = (Get-FileHash -Algorithm SHA256 -LiteralPath "$scratch/toolrail.zip").Hash
    if ($actual -ne $Sha256) {
        throw "$Archive has the checksum $actual, not $Sha256. Nothing was installed."
    }
    Add-Type -AssemblyName System.IO.Compression.FileSystem
    [IO.Compression.ZipFile]::ExtractToDirectory("$scratch/toolrail.zip", "$scratch/files")
    $program = Get-ChildItem -LiteralPath "$scratch/files" -Recurse -Filter toolrail.exe
    if (-not $program) {
        throw "$Archive holds no toolrail.exe."
    }
    $bin = (New-Item -ItemType Directory -Force $bin).FullName
    Copy-Item -LiteralPath $program.FullName -Destination $bin -Force
} finally {
    Remove-Item -LiteralPath $scratch -Recurse -Force
}

"Installed $(Join-Path $bin toolrail.exe)"
if ($bin -notin $env:PATH.Split([IO.Path]::PathSeparator)) {
    "$bin is not on your PATH. Add it, to run toolrail by name."
}
"Run 'toolrail install' in a project, or 'toolrail install --user' for all."
