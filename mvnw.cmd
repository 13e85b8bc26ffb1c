@echo off
rem The same as mvnw, with the curl, certutil and tar that come with Windows 10 and later.
setlocal

call mvn --version 2>nul | findstr /r /c:"Apache Maven 3\.[89]\." /c:"Apache Maven 3\.[1-9][0-9]\." /c:"Apache Maven [4-9]\." >nul
if errorlevel 1 goto pinned
call mvn %*
exit /b %errorlevel%

:pinned
for /f "usebackq tokens=1,* delims==" %%a in ("%~dp0.mvn\wrapper\maven-wrapper.properties") do set "%%a=%%b"
if not defined MAVEN_USER_HOME set "MAVEN_USER_HOME=%USERPROFILE%\.m2"
set "target=%MAVEN_USER_HOME%\wrapper\checkgate\%distributionSha256Sum%"
if exist "%target%\bin\mvn.cmd" goto run

echo mvnw: downloading %distributionUrl% 1>&2
set "scratch=%target%.%random%"
mkdir "%scratch%\maven"
curl -fsSL -o "%scratch%\maven.tar.gz" "%distributionUrl%" || goto failed
certutil -hashfile "%scratch%\maven.tar.gz" SHA256 | findstr /i /x /c:"%distributionSha256Sum%" >nul || goto failed
tar -xzf "%scratch%\maven.tar.gz" -C "%scratch%\maven" --strip-components 1 || goto failed
move "%scratch%\maven" "%target%" >nul || goto failed
rmdir /s /q "%scratch%"

:run
call "%target%\bin\mvn.cmd" %*
exit /b %errorlevel%

:failed
rmdir /s /q "%scratch%"
echo mvnw: the download failed or its SHA-256 is wrong. Install Maven 3.8 or later. 1>&2
exit /b 1
