"""Headless Chromium, which resolves no name."""

import contextlib
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from world import wait_until


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return [element.text for element in self.driver.find_elements(By.CSS_SELECTOR, selector)]

    def text(self):
        return self.driver.execute_script("return document.readyState == 'complete' ? document.body.innerText : ''")

    @contextlib.contextmanager
    def next_page(self):
        self.driver.execute_script("window.isOld = true")
        yield
        wait_until(lambda: self.driver.execute_script(
            "return !window.isOld && document.readyState == 'complete' && !document.querySelector('progress')"))

    def click(self, words):
        with self.next_page():
            self.driver.find_element(By.XPATH, f"(//main//a|//button)[contains(., '{words}')]").click()

    def enter(self, selector, text):
        with self.next_page():
            self.find(selector).send_keys(text + "\n")

    def choose(self, name, value):
        Select(self.find(f'[name="{name}"]')).select_by_value(value)

    def fill(self, name, text):
        field = self.find(f'[name="{name}"]')
        self.driver.execute_script(
            "for (let at = arguments[0]; (at = at.parentElement.closest('details'));) at.open = true;"
            "arguments[0].scrollIntoView({block: 'center'})", field)
        field.clear()
        field.send_keys(text)

    def sign_in(self, api, path, *flags):
        self.driver.get(api.origin + path)
        self.enter("[name=token]", api.site.token(*flags))

    def press(self, keys):
        """As after a pause, so that it counts as no double press."""
        self.driver.execute_script("delete sessionStorage.lastKey")
        with self.next_page():
            webdriver.ActionChains(self.driver).send_keys(keys).perform()


@contextlib.contextmanager
def chromium(width=1280, height=900):
    options = webdriver.ChromeOptions()
    for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--disable-background-networking",
                 "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
        options.add_argument(flag)
    options.accept_insecure_certs = True
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                               {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        yield Browser(driver)
